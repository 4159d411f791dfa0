package org.compilebroker.client.scheduler.slurm;

import java.util.Collection;
import java.util.Iterator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Slurm's {@code --constraint}, such as {@code ib&(haswell|zen)}, which is read from left to right. */
final class Constraint {
    private static final Pattern TOKEN = Pattern.compile("[&,|!()\\[\\]]|[^&,|!()\\[\\]\\s]+");

    private Constraint() {}

    /** Whether a job under the constraint could be given a node with these features. */
    static boolean isMet(String constraint, Collection<String> features) {
        Iterator<String> tokens =
                TOKEN.matcher(constraint).results().map(MatchResult::group).iterator();
        return !tokens.hasNext() || group(tokens, features, false);
    }

    /** In brackets, {@code &} joins the features of different nodes, so one node needs only one of them. */
    private static boolean group(Iterator<String> tokens, Collection<String> features, boolean inBrackets) {
        boolean met = operand(tokens, features);
        while (tokens.hasNext()) {
            String operator = tokens.next();
            if (operator.equals(")") || operator.equals("]")) {
                break;
            }
            boolean next = operand(tokens, features);
            met = (inBrackets || operator.equals("|")) ? met || next : met && next;
        }
        return met;
    }

    private static boolean operand(Iterator<String> tokens, Collection<String> features) {
        String token = tokens.hasNext() ? tokens.next() : "";
        return switch (token) {
            case "(", "[" -> group(tokens, features, token.equals("["));
            case "!" -> !operand(tokens, features);
            default -> features.contains(token.replaceFirst("\\*\\d+$", ""));
        };
    }
}
