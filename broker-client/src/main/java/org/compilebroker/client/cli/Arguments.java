package org.compilebroker.client.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.compilebroker.client.fetch.Policy;
import org.compilebroker.client.protocol.Units;
import org.compilebroker.client.recipe.Setting;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The options that several commands share: how each is declared, and what was given for it. */
record Arguments(ParseResult parsed) {
    private static final Duration DEFAULT_WAIT = Duration.ofMinutes(15);

    static void declareSwitch(CommandSpec spec, String flag, String description) {
        spec.addOption(OptionSpec.builder(flag).description(description).build());
    }

    static void declareText(CommandSpec spec, String flag, String label, String description) {
        spec.addOption(option(flag, label, description).type(String.class).build());
    }

    private static OptionSpec.Builder option(String flag, String label, String description) {
        return OptionSpec.builder(flag).paramLabel(label).description(description);
    }

    static void declareOperands(CommandSpec spec, String label, String arity, String description) {
        spec.addPositional(PositionalParamSpec.builder()
                .index(arity.endsWith("*") ? "0..*" : "0")
                .paramLabel(label)
                .arity(arity)
                .required(!arity.startsWith("0"))
                .type(String[].class)
                .description(description)
                .build());
    }

    static void declareJson(CommandSpec spec) {
        declareSwitch(spec, "--json", "Print the result as JSON.");
    }

    static void declareRecipe(CommandSpec spec) {
        declareText(spec, "--recipe", "FILE", "The recipe. Default: the nearest broker.toml.");
        for (Setting setting : Setting.values()) {
            OptionSpec.Builder option = option(setting.flag(), setting.label(), setting.description());
            Class<?> type = setting.kind() == Setting.Kind.LIST ? String[].class : String.class;
            spec.addOption(option.type(setting.kind() == Setting.Kind.SWITCH ? boolean.class : type)
                    .build());
        }
    }

    static void declarePolicy(CommandSpec spec) {
        declareText(spec, "--wait", "TIME", "How long to wait for another node's build. Default: 15m.");
        declareSwitch(spec, "--strict", "Fail on a miss, and if the broker is unreachable or refuses.");
    }

    boolean has(String flag) {
        return parsed.hasMatchedOption(flag)
                && !Boolean.FALSE.equals(parsed.matchedOption(flag).getValue());
    }

    boolean wantsJson() {
        return has("--json");
    }

    Optional<String> text(String flag) {
        return has(flag) ? Optional.of(parsed.matchedOption(flag).getValue()) : Optional.empty();
    }

    List<String> operands() {
        return parsed.hasMatchedPositional(0)
                ? new ArrayList<>(parsed.matchedPositional(0).originalStringValues())
                : List.of();
    }

    /** The recipe's settings that were given as flags. */
    Map<Setting, List<String>> overrides() {
        Map<Setting, List<String>> overrides = new EnumMap<>(Setting.class);
        for (Setting setting : Setting.values()) {
            if (parsed.hasMatchedOption(setting.flag())) {
                Object value = parsed.matchedOption(setting.flag()).getValue();
                overrides.put(setting, value instanceof String[] texts ? List.of(texts) : List.of(value.toString()));
            }
        }
        return overrides;
    }

    Optional<Duration> duration(String flag) throws UsageException {
        try {
            Optional<String> text = text(flag);
            return text.isPresent() ? Optional.of(Units.parseDuration(text.get())) : Optional.empty();
        } catch (IllegalArgumentException e) {
            throw new UsageException(flag + ": " + e.getMessage() + ".", "");
        }
    }

    Policy policy() throws UsageException {
        return new Policy(duration("--wait").orElse(DEFAULT_WAIT), has("--strict"));
    }
}
