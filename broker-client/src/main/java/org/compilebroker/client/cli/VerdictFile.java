package org.compilebroker.client.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.Processes;
import org.compilebroker.client.node.Reservations;
import org.compilebroker.client.runtime.RunFolder;
import org.compilebroker.client.scheduler.SizeVariables;

/** Writes a verdict as bash, which a rank reads and tests with no fork. {@code bin/broker-client} is its reader. */
record VerdictFile(Path scratch, List<String> words, Environment environment, Optional<TaskSize> size) {
    void write(Verdict verdict) throws IOException {
        StringBuilder bash = new StringBuilder()
                .append("_cb_applies() { ")
                .append(String.join(" &&\n  ", conditions(verdict)))
                .append("; }\n_cb_role=")
                .append(verdict.role().name().toLowerCase(Locale.ROOT))
                .append("\n_cb_status=")
                .append(verdict.status())
                .append("\n_cb_command_at=")
                .append(verdict.commandAt())
                .append("\n_cb_report=")
                .append(quote(verdict.report()))
                .append("\n_cb_cache=")
                .append(quote(verdict.exports().getOrDefault(CacheFolder.VARIABLE, "")))
                .append("\n_cb_size=(")
                .append(size.isPresent() ? size.get().words() : "")
                .append(")\n_cb_head=(");
        verdict.head().forEach(word -> bash.append(quote(word)).append(' '));
        bash.append(")\n_cb_exports=(");
        for (Map.Entry<String, String> export : verdict.exports().entrySet()) {
            bash.append(quote(export.getKey() + "=" + export.getValue())).append(' ');
        }
        Shell.install(scratch.resolve("verdict"), bash.append(")\n"));
    }

    private List<String> conditions(Verdict verdict) throws IOException {
        List<String> conditions = new ArrayList<>();
        conditions.add("(($# " + (verdict.wordsRead() > words.size() ? "== " + words.size() : "> 0") + "))");
        for (int i = 0; i < Math.min(verdict.wordsRead(), words.size()); i++) {
            conditions.add(equal("${" + (i + 1) + "+=}${" + (i + 1) + "}", "=" + words.get(i)));
        }
        for (String prefix : environment.prefixesRead()) {
            List<String> names = environment.namesStartingWith(prefix);
            StringBuilder count = new StringBuilder("${#_cb_names[@]}");
            // A thread count shapes no code, so a rank may have one that the others lack.
            for (String name : SizeVariables.OF_LIBRARIES) {
                if (name.startsWith(prefix)) {
                    names.remove(name);
                    count.append(" - 0${").append(name).append("+1}");
                }
            }
            conditions.add("_cb_names=(\"${!" + prefix + "@}\") && ((" + count + " == " + names.size() + "))");
            names.forEach(name -> conditions.add(equal("${" + name + "+=}", "=")));
        }
        environment
                .valuesRead()
                .forEach((name, value) -> conditions.add(
                        equal("${" + name + "+=}${" + name + "}", value.isPresent() ? "=" + value.get() : "")));
        Path fetching = new RunFolder(scratch).fetching();
        if (Files.exists(fetching)) {
            // After a fetch that has failed, the next rank tries again.
            conditions.add("[[ ! -e " + quote(fetching.toString()) + " || -e /proc/"
                    + Processes.self().pid() + "/exe ]]");
        }
        // Last, so that only a rank to which all else applies counts as using them.
        for (CacheFolder folder : verdict.folders()) {
            Reservations reservations = new Reservations(folder.folder());
            conditions.add("printf '' >" + quote(reservations.ranksStamp().toString()));
            conditions.add("[[ -e " + quote(reservations.markOf(folder.key()).toString()) + " ]]");
        }
        return conditions;
    }

    private static String equal(String expansion, String text) {
        return "[[ " + expansion + " == " + quote(text) + " ]]";
    }

    private static String quote(String text) {
        return Shell.SH.quote(text);
    }
}
