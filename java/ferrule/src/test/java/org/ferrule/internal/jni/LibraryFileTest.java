package org.ferrule.internal.jni;

import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.ferrule.error.UnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LibraryFileTest {
    @ParameterizedTest
    @CsvSource({
        "Linux,amd64,linux-x86_64",
        "Linux,aarch64,linux-aarch64",
        "Mac OS X,arm64,macos-aarch64",
        "Windows 11,x86_64,windows-x86_64"
    })
    void platformsHaveOneName(String system, String processor, String platform) {
        assertEquals(platform, LibraryFile.platform(system, processor));
    }

    @Test
    void onlyOldCopiesOfTheLibraryAreDeletedAsLeftovers(@TempDir Path parent) throws IOException {
        List<String> kept = List.of("ferrule-1/ferrule.dll", "ferrule-2/notes.txt", "ferrule-src/ferrule.dll");
        for (String name : Stream.concat(kept.stream(), Stream.of("ferrule-3f/ferrule.dll"))
                .toList()) {
            Path folder = Files.createDirectories(parent.resolve(name).getParent());
            Files.createFile(parent.resolve(name));
            if (!name.equals(kept.get(0))) {
                Files.setLastModifiedTime(folder, FileTime.fromMillis(1000));
            }
        }
        LibraryFile.deleteLeftovers(parent.resolve(kept.get(0)).toFile(), Instant.ofEpochSecond(2));
        assertTrue(kept.stream().map(parent::resolve).allMatch(Files::exists));
        assertFalse(Files.exists(parent.resolve("ferrule-3f")));
    }

    @Test
    void anArtifactOfAnotherVersionIsRefused() {
        assertFails(
                UnavailableException.class,
                () -> Library.requireVersion("ferrule-foreign", "0.0.1"),
                "ferrule-foreign 0.0.1",
                Model.VERSION);
    }
}
