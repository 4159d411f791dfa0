package org.compilebroker.client.fetch;

import java.io.IOException;
import org.compilebroker.client.node.Room;

/** Makes a node ready for a project: first what is staged, then the compiled code, whose key may depend on that. */
public final class Preparation {
    private Preparation() {}

    /** Throws for a broker that is absent only under a strict policy. */
    public static Fetched fetch(Project project, Site site) throws IOException {
        Fetcher fetcher = staged(project, site);
        try {
            return fetcher.fetch();
        } catch (Room.FullException e) {
            return withoutRoom(project, fetcher, site, e);
        }
    }

    /** When a program will run next. It can stand in for a missing build, and may be able to do without a failed one. */
    public static Fetched fetchForProgram(Project project, Site site) throws IOException {
        Fetcher fetcher = staged(project, site);
        try {
            return fetcher.fetchForProgram();
        } catch (BuildFailedException e) {
            if (!project.runtime().runsWithoutACache()) {
                throw e;
            }
            site.log().say(e.getMessage() + "\nThe command compiles for itself.");
            return fetcher.withoutBuild();
        }
    }

    private static Fetcher staged(Project project, Site site) throws IOException {
        Stager.stage(project, site);
        return new Fetcher(project, site);
    }

    private static Fetched withoutRoom(Project project, Fetcher fetcher, Site site, Room.FullException e)
            throws IOException {
        if (!project.runtime().runsWithoutACache() || site.policy().strict()) {
            throw e;
        }
        site.log().say("warning: " + e.getMessage());
        return fetcher.withoutBuild();
    }
}
