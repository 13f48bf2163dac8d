package org.ferrule.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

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
}
