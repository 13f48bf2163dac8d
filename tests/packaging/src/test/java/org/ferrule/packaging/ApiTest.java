package org.ferrule.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ApiTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("org.ferrule.packaging.Api#artifacts")
    void anArtifactKeepsItsRecordedApi(String artifact) throws IOException {
        Api built = Api.of(Checkout.jar(artifact));
        Api recorded = Api.recorded(artifact);
        assertEquals(List.of(), built.breaksOf(recorded));
        assertTrue(built.equals(recorded), "The API has grown. If that is meant for good, run ./dev api.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            class A { public void f() {} }              | class A { void f() {} }
            class A { public void f(int x) {} }         | class A { public void f(long x) {} }
            class A { public void f() {} }              | class A { public void f() throws Exception {} }
            class A { public static final int X = 1; }  | class A { public static final int X = 2; }
            class A { public java.util.List<A> x; }     | class A { public java.util.List<String> x; }
            class A implements Cloneable {}             | class A {}
            class A {}                                  | final class A {}
            interface A {}                              | interface A { void f(); }
            """)
    void aBreakIsNoticed(String before, String after) throws IOException {
        assertEquals(
                1, compile("after", after).breaksOf(compile("before", before)).size());
    }

    @Test
    void anAdditionIsNoBreak() throws IOException {
        Api after = compile("after", "interface A extends Cloneable { default void f() {} }");
        assertEquals(List.of(), after.breaksOf(compile("before", "interface A {}")));
    }

    @Test
    void aClassNestedInAHiddenOneIsNoPromise() throws IOException {
        Api api = compile("nested", "class A { public class Seen {} interface Hidden { record Part() {} } }");
        assertEquals(List.of("p/A", "p/A$Seen"), List.copyOf(api.promises().keySet()));
    }

    private Api compile(String name, String type) throws IOException {
        Path classes = Files.createDirectory(folder.resolve(name));
        run(
                "javac",
                Files.writeString(classes.resolve("A.java"), "package p; public " + type)
                        .toString());
        run("jar", "--create", "--file", classes + ".jar", "-C", classes.toString(), ".");
        return Api.of(Path.of(classes + ".jar"));
    }

    private static void run(String tool, String... arguments) {
        assertEquals(0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments));
    }
}
