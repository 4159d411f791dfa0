package org.compilebroker.client.runtime.numba;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Subprocess;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.runtime.Finding;

/** Tries each of Numba's threading layers in a process of its own, because one that is broken hangs without a word. */
record ThreadingLayers(Path python, Path script, Environment environment) {
    private static final String VARIABLE = "NUMBA_THREADING_LAYER";
    private static final List<String> BY_PREFERENCE = List.of("tbb", "omp", "workqueue");
    private static final int NOT_INSTALLED = 3;

    private static final Duration FIRST_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(15);
    private static final int SLOWDOWN_ALLOWED = 4;

    /** @param fault empty if it works */
    private record Trial(boolean installed, String fault) {
        boolean works() {
            return installed && fault.isEmpty();
        }
    }

    /** With no timeout given, the built-in layer goes first and shows how long a trial takes on this node now. */
    List<Finding> examine(Optional<Duration> timeout) throws IOException {
        Map<String, Trial> trials = new HashMap<>();
        long start = System.nanoTime();
        trials.put("workqueue", attempt("workqueue", timeout.orElse(FIRST_TIMEOUT)));
        Duration allowed = Duration.ofNanos(Math.min(
                FIRST_TIMEOUT.toNanos(),
                Math.max(LEAST_TIMEOUT.toNanos(), SLOWDOWN_ALLOWED * (System.nanoTime() - start))));
        trials.put("omp", attempt("omp", timeout.orElse(allowed)));
        trials.put("tbb", attempt("tbb", timeout.orElse(allowed)));
        return findingsOf(trials);
    }

    private Trial attempt(String layer, Duration timeout) throws IOException {
        ProcessBuilder process = environment.process(
                List.of(python.toString(), "-c", Files.readString(script)), environment.workingDirectory());
        process.environment().put(VARIABLE, layer);
        try {
            Subprocess.Ending ending = Subprocess.query(process, timeout);
            String lastLine = ending.output().strip().replaceFirst("(?s).*\n", "");
            return new Trial(
                    ending.status() != NOT_INSTALLED,
                    ending.status() == 0 ? "" : "fails with exit status " + ending.status() + ": " + lastLine);
        } catch (Subprocess.TimeoutException e) {
            return new Trial(true, "hangs: a parallel loop did not end within " + Units.format(timeout) + ".");
        }
    }

    private List<Finding> findingsOf(Map<String, Trial> trials) {
        Trial missing = new Trial(false, "");
        String chosen = environment
                .get(VARIABLE)
                .filter(BY_PREFERENCE::contains)
                .or(() -> BY_PREFERENCE.stream()
                        .filter(layer -> trials.getOrDefault(layer, missing).installed())
                        .findFirst())
                .orElse("workqueue");
        String fix = BY_PREFERENCE.stream()
                .filter(layer -> trials.getOrDefault(layer, missing).works())
                .map(layer -> "Set " + VARIABLE + "=" + layer + ", which works on this node.")
                .findFirst()
                .orElse("No layer works. Reinstall Numba, or give --timeout more time on a busy node.");
        List<Finding> findings = new ArrayList<>();
        for (String layer : BY_PREFERENCE) {
            Trial trial = trials.getOrDefault(layer, missing);
            boolean isUsed = layer.equals(chosen);
            String subject = "the threading layer " + layer + (isUsed ? ", which Numba uses here, " : " ");
            String text =
                    subject + (trial.works() ? "works." : trial.installed() ? trial.fault() : "is not installed.");
            if (trial.works() || (!trial.installed() && !isUsed)) {
                findings.add(Finding.ok(text));
            } else {
                findings.add(isUsed ? Finding.problem(text, fix) : Finding.warning(text, fix));
            }
        }
        return findings;
    }
}
