package org.compilebroker.client.cli;

import java.io.IOException;
import java.util.Map;
import org.compilebroker.client.node.CacheFolder;
import org.compilebroker.client.node.Environment;
import org.compilebroker.client.node.LocalRoot;

/**
 * Writes the script with which the hook starts a run's agent. The agent makes the key again, so the script undoes what
 * the client or the program has since done to the variables that the key was made from.
 */
record AgentScript(Launcher launcher, Environment environment) {
    void write(CacheFolder folder, LocalRoot root) throws IOException {
        StringBuilder bash = new StringBuilder("cd -- " + quote(environment.workingDirectory()) + " || exit\n");
        Map<String, String> users = environment.unnoted();
        for (String prefix : environment.prefixesRead()) {
            bash.append("unset \"${!" + prefix + "@}\"\n");
            environment.namesStartingWith(prefix).forEach(name -> bash.append(export(name, users)));
        }
        environment.valuesRead().keySet().forEach(name -> bash.append(export(name, users)));
        bash.append("_cb_lib=" + quote(launcher.lib()))
                .append("\n. \"$_cb_lib/launcher/agent.bash\"\n")
                .append("_cb_root=" + quote(root.path()))
                .append(" _cb_scratch=" + quote(launcher.run().folder()))
                .append(" _cb_options_end=" + launcher.commandAt())
                .append(" _cb_agent_of=" + quote(folder.key() + folder.folder().toString()))
                .append("\n_cb_start_agent \"$1\"");
        launcher.words().forEach(word -> bash.append(' ').append(quote(word)));
        Shell.install(launcher.run().startScript(), bash.append('\n'));
    }

    private static String export(String name, Map<String, String> users) {
        String value = users.get(name);
        return (value == null ? "unset " + name : Shell.SH.export(name, value)) + "\n";
    }

    private static String quote(Object text) {
        return Shell.SH.quote(text.toString());
    }
}
