package org.ferrule.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program that has run, with all that it printed on either stream. */
record Command(List<String> words, int status, String printed) {
    static Command run(Path folder, Object... words) throws IOException, InterruptedException {
        List<String> line = Arrays.stream(words).map(String::valueOf).toList();
        Path log = Files.createTempFile("ferrule-", ".log");
        Process process = new ProcessBuilder(line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertTrue(process.waitFor(20, TimeUnit.MINUTES), line + " did not end");
            return new Command(line, process.exitValue(), Files.readString(log).strip());
        } finally {
            process.destroyForcibly();
            Files.delete(log);
        }
    }

    /** Returns what it printed, and fails unless it ended well. */
    static String output(Path folder, Object... words) throws IOException, InterruptedException {
        Command command = run(folder, words);
        assertEquals(0, command.status, command::toString);
        return command.printed;
    }
}
