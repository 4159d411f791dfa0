package org.compilebroker.client.prewarm;

import java.io.IOException;
import org.compilebroker.client.fetch.Fetched;
import org.compilebroker.client.fetch.Outcome;
import org.compilebroker.client.fetch.Preparation;
import org.compilebroker.client.fetch.Project;
import org.compilebroker.client.fetch.Publisher;
import org.compilebroker.client.fetch.Site;
import org.compilebroker.key.Key;

/** The work of one prewarm job. A fetch is content with a cache on the node; this is done only once the broker has it. */
public final class ThisNode {
    private ThisNode() {}

    public static Report warm(Project project, Site site, String node) throws IOException {
        Fetched fetched = Preparation.fetch(project, site);
        Key key = fetched.folder().key();
        boolean built = fetched.outcome() == Outcome.BUILT;
        if (!isStored(key, site) && fetched.folder().state().isWhole()) {
            // The node kept its copy of an artifact that the broker has lost.
            built = new Publisher(project, site.broker(), site.log())
                            .publish(fetched.folder().cache(), site.policy().patience())
                    == Publisher.Result.PUBLISHED;
        }
        if (!isStored(key, site)) {
            throw new IOException("the broker did not get what " + node + " built.\nThe messages above say why.");
        }
        return new Report(node, key, project.architecture().section(), built);
    }

    private static boolean isStored(Key key, Site site) throws IOException {
        return site.broker().parts(key).isPresent();
    }
}
