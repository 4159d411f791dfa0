package org.compilebroker.client.runtime.jit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.compilebroker.client.runtime.Toolchain;
import org.jspecify.annotations.Nullable;

/** Which {@link Jit}s serve a program. It goes by the names of the packages, so that none of them is imported. */
final class JitChoice {
    private static final String AND = "+";

    private final Toolchain host;
    private final List<Jit> known;
    private final List<Jit> named;
    private @Nullable List<Jit> installed;

    /** The look that {@link #installed} came from, kept so that a key costs one start of Python and not two. */
    private Toolchain.@Nullable Software unread;

    /** @param named empty for all that are installed */
    JitChoice(Toolchain host, List<Jit> known, List<Jit> named) {
        this.host = host;
        this.known = known;
        this.named = named;
    }

    /** In the order of {@code known}, so that the order of the names changes no key. */
    static List<Jit> called(List<String> names, List<Jit> known) {
        List<Jit> called = new ArrayList<>();
        for (Jit jit : known) {
            if (names.contains(jit.name())) {
                called.add(jit);
            }
        }
        return called;
    }

    static String nameOf(List<Jit> jits) {
        return String.join(AND, namesOf(jits));
    }

    static List<String> namesOf(List<Jit> jits) {
        List<String> names = new ArrayList<>();
        for (Jit jit : jits) {
            names.add(jit.name());
        }
        return names;
    }

    static List<Jit> usedIn(String code, List<Jit> jits) {
        return jits.stream()
                .filter(jit -> Pattern.compile(jit.usagePattern()).matcher(code).find())
                .toList();
    }

    boolean isNamed() {
        return !named.isEmpty();
    }

    /** Those that were named, or else found. */
    List<Jit> chosen() throws IOException {
        return isNamed() ? named : installed();
    }

    /** The chosen, with those that they compile through. */
    List<Jit> atWork() throws IOException {
        return withTheirNeeds(chosen());
    }

    /** All that could be at work, which takes no look at the software. */
    List<Jit> possible() {
        return isNamed() ? withTheirNeeds(named) : known;
    }

    private List<Jit> withTheirNeeds(List<Jit> jits) {
        List<String> names = new ArrayList<>();
        for (Jit jit : jits) {
            names.add(jit.name());
            names.addAll(jit.needs());
        }
        return called(names, known);
    }

    /** Takes the word of {@code env}, which has looked for the whole job. */
    void assume(String name) {
        installed = called(List.of(name.split(Pattern.quote(AND), -1)), known);
    }

    List<Jit> installed() throws IOException {
        if (installed == null) {
            unread = host.software();
            installed = foundIn(unread);
        }
        return installed;
    }

    Toolchain.Software software() throws IOException {
        Toolchain.Software software = unread == null ? host.software() : unread;
        unread = null;
        List<Jit> found = foundIn(software);
        if (installed == null) {
            installed = found;
        }
        List<Jit> wanted = isNamed() ? named : known;
        if (host.interpreter().isEmpty() || !Collections.disjoint(found, wanted)) {
            return software;
        }
        String missing = host.interpreter().get() + " has no " + nameOf(wanted).replace(AND, " or ") + " installed";
        return new Toolchain.Software(software.versions(), software.inspected(), Optional.of(missing));
    }

    private List<Jit> foundIn(Toolchain.Software software) {
        List<Jit> found = new ArrayList<>();
        for (Jit jit : known) {
            Pattern entry = Pattern.compile("(package|conda)/(" + jit.packagePattern() + ")");
            for (String name : software.versions().keySet()) {
                if (entry.matcher(name).matches()) {
                    found.add(jit);
                    break;
                }
            }
        }
        return found;
    }
}
