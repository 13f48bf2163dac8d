package example.precompiled;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.ferrule.Source;
import org.ferrule.parallel.Parallel;

/** A step of the build. It needs NVRTC, but no GPU, and takes the folder for its resources. */
public final class Precompile {
    private Precompile() {}

    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0], "example/precompiled"));
        Source area = Source.resource(Main.class, "area").declare(Main.Box.class);
        Files.write(folder.resolve("area.bin"), area.precompile("sm_90", "compute_80"));
        Files.write(folder.resolve("main.bin"), Parallel.precompile(Main.class, Set.of(), "sm_90", "compute_80"));
    }
}
