package org.ferrule.packaging;

import java.nio.file.Path;

/** What the build tells these tests. */
final class Checkout {
    static final Path ROOT = Path.of(System.getProperty("tests.root"));
    static final String VERSION = System.getProperty("tests.version");
    /** The local Maven repository that the artifacts have been installed in. */
    static final Path REPOSITORY = Path.of(System.getProperty("tests.repository"));

    private Checkout() {}

    static Path jar(String artifact) {
        return ROOT.resolve("build/libs/" + artifact + "-" + VERSION + ".jar");
    }

    static Path installed(Path repository, String artifact, String ending) {
        return repository.resolve("org/ferrule/%1$s/%2$s/%1$s-%2$s%3$s".formatted(artifact, VERSION, ending));
    }
}
