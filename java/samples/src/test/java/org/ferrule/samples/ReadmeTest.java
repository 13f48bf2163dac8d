package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class ReadmeTest {
    @OnEveryDevice
    void theExampleRuns(Device device) throws Exception {
        assertEquals(
                "[11.0, 22.0, 33.0]",
                Jvm.running(VectorAdd.class)
                        .variable("FERRULE_DEVICE", device.info().id())
                        .output());
    }

    @Test
    void theReadmeShowsThatExample() throws IOException {
        String sample = resource("/VectorAdd.java");
        assertContains(
                resource("/README.md"),
                "```java\nimport java.util.Arrays;\nimport org.ferrule.*;\n\n"
                        + sample.substring(sample.indexOf("public class")) + "```");
    }

    /** Fails unless each line of Java on a page of the manual stands in one of two samples. */
    static void assertQuotes(String page, String sample, String otherSample) throws IOException {
        List<String> lines = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(resource(page))
                .results()
                .flatMap(block -> block.group(1).lines())
                .toList();
        assertTrue(lines.size() > 5);
        assertContains(resource(sample) + resource(otherSample), lines.toArray(String[]::new));
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = ReadmeTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
