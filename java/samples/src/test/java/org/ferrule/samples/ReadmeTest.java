package org.ferrule.samples;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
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

    static String resource(String name) throws IOException {
        try (InputStream in = ReadmeTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
