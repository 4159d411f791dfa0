package org.compilebroker.probe;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A mounted filesystem.
 *
 * @param subtree the part of the filesystem that shows at {@code point}
 * @param kind such as {@code ext4} or {@code lustre}
 * @param options the mount's and the filesystem's
 */
public record Mount(String subtree, String point, String kind, List<String> options) {
    private static final List<String> SHARED = List.of(
            "nfs",
            "nfs4",
            "lustre",
            "gpfs",
            "beegfs",
            "fhgfs",
            "ceph",
            "panfs",
            "cifs",
            "smb3",
            "afs",
            "wekafs",
            "dvs",
            "pvfs2",
            "fuse.glusterfs",
            "fuse.ceph-fuse",
            "fuse.sshfs",
            "fuse.daos");

    /** The mount that holds an existing file or folder. */
    public static Optional<Mount> holding(Path path) throws IOException {
        Path real = path.toRealPath();
        Mount found = null;
        for (Mount mount : all(Path.of("/"))) {
            if (real.startsWith(mount.point) && (found == null || mount.point.length() >= found.point.length())) {
                found = mount;
            }
        }
        return Optional.ofNullable(found);
    }

    static List<Mount> all(Path root) {
        List<Mount> mounts = new ArrayList<>();
        for (String line : KernelFiles.lines(root.resolve("proc/self/mountinfo"))) {
            List<String> fields = List.of(line.split(" ", -1));
            int dash = fields.indexOf("-");
            if (dash >= 6 && dash + 3 < fields.size()) {
                List<String> options = List.of((fields.get(5) + "," + fields.get(dash + 3)).split(",", -1));
                mounts.add(new Mount(unescape(fields.get(3)), unescape(fields.get(4)), fields.get(dash + 1), options));
            }
        }
        return mounts;
    }

    private static String unescape(String path) {
        return path.replace("\\040", " ")
                .replace("\\011", "\t")
                .replace("\\012", "\n")
                .replace("\\134", "\\");
    }

    /** Whether other nodes see the same files. */
    public boolean isShared() {
        return SHARED.contains(kind);
    }

    /** Whether its files take up the node's memory. */
    public boolean isInMemory() {
        return kind.equals("tmpfs") || kind.equals("ramfs");
    }
}
