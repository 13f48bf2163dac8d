package org.ferrule.headers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One version of a vendor's headers, as GCC sees them. */
final class Headers {
    /** The types of a function's result and then of its parameters, and the file that declares it. */
    record Prototype(List<String> types, String file) {}

    private record Output(int status, String text) {}

    /** Stand-ins for the headers of other APIs, of which only the sizes of some types matter. */
    private static final Map<String, String> STUBS = Map.of(
            "GL/gl.h", "typedef unsigned GLuint, GLenum;",
            "cuda_fp16.h", "",
            "cuda_bf16.h", "",
            "d3d10.h",
                    "typedef unsigned UINT, DXGI_FORMAT; typedef void ID3D10Buffer, ID3D10Texture2D, ID3D10Texture3D;",
            "d3d11.h", "typedef void ID3D11Buffer, ID3D11Texture2D, ID3D11Texture3D;",
            "d3d9.h", "typedef unsigned D3DFORMAT; typedef void IDirect3DSurface9, *HANDLE;");

    private final Path include;
    private final String preamble;
    private final Path work;
    private final List<Path> others;

    /** The preamble includes them. {@code others} has what they include in turn. */
    Headers(Path include, String preamble, Path work, List<Path> others) throws IOException {
        this.include = include;
        this.work = work;
        this.others = others;
        for (Map.Entry<String, String> stub : STUBS.entrySet()) {
            Files.createDirectories(work.resolve(stub.getKey()).getParent());
            Files.writeString(work.resolve(stub.getKey()), "#pragma once\n" + stub.getValue());
        }
        // The runtime has many structs without a typedef, and Java's claims name them as C++ would.
        this.preamble = preamble
                + all("(?m)^(?:typedef )?((?:struct|union)\\s+cuda\\w+)\\s*\\{", succeed(gcc(preamble, "-E", "-P")))
                        .stream()
                        .map(type -> "\ntypedef " + type + type.replaceFirst("\\w+", "") + ";")
                        .collect(Collectors.joining());
    }

    /** Compiles and runs a program that prints these expressions. Those that do not compile are left out. */
    Map<String, Long> evaluate(Collection<String> expressions) throws IOException {
        List<String> left = new ArrayList<>(new TreeSet<>(expressions));
        for (Output compiled = compile(left); compiled.status != 0; compiled = compile(left)) {
            Set<String> refused = Pattern.compile("(?m)^probe:(\\d+):\\d+: error")
                    .matcher(compiled.text)
                    .results()
                    .map(error -> left.get(Integer.parseInt(error.group(1)) - 1))
                    .collect(Collectors.toSet());
            if (!left.removeAll(refused)) {
                throw new AssertionError(compiled.text);
            }
        }
        List<String> values =
                succeed(run(List.of(work.resolve("probe").toString()))).lines().toList();
        Map<String, Long> result = new LinkedHashMap<>();
        for (int i = 0; i < left.size(); i++) {
            result.put(left.get(i), Long.parseLong(values.get(i)));
        }
        return result;
    }

    /** Returns the functions by their symbols, which is what the macros have made of their names. */
    Map<String, Prototype> functions() throws IOException {
        Path list = work.resolve("functions.txt");
        succeed(gcc(preamble, "-fsyntax-only", "-aux-info", list.toString()));
        Pattern declaration = Pattern.compile("/\\* (\\S+):\\d+:\\w+ \\*/ extern (.*?)(\\w+) \\((.*)\\);");
        Map<String, Prototype> functions = new TreeMap<>();
        for (MatchResult found :
                declaration.matcher(Files.readString(list)).results().toList()) {
            if (Path.of(found.group(1)).startsWith(include)) {
                List<String> types = new ArrayList<>(List.of(found.group(2)));
                // GCC shows an empty list as a comment. Split at the commas outside a callback's own parentheses.
                types.addAll(
                        found.group(4).matches("void|/\\* \\?+ \\*/")
                                ? List.of()
                                : List.of(found.group(4).split(",(?![^(]*\\))")));
                functions.put(
                        found.group(3),
                        new Prototype(
                                types, Path.of(found.group(1)).getFileName().toString()));
            }
        }
        return functions;
    }

    /** Returns the functions and the types that are marked as deprecated, and the constants of those types. */
    Set<String> deprecated() throws IOException {
        String text = succeed(gcc(preamble, "-E", "-P"));
        Set<String> names = new TreeSet<>();
        // Members end in semicolons too, so a declaration is whatever lies between those outside braces.
        for (String declaration : all("((?:[^;{]++|\\{[^}]*+})++);", text)) {
            if (declaration.replaceAll("\\{[^}]*}", "").contains("deprecated")) {
                String bare = declaration.replaceAll("__attribute__ *\\(\\(deprecated(\\([^)]*\\))?\\)\\)", "");
                names.addAll(all(bare.contains("typedef") ? "(\\w+)\\s*(?=[,=}]|$)" : "(\\w+)\\s*\\(", bare));
            }
        }
        return names;
    }

    /** Returns the macros and enumerators of one file that are numbers. */
    Set<String> constants(String file) throws IOException {
        String text = textOf(file);
        List<String> names = new ArrayList<>(all("(?m)^#define ((?:[A-Z]|cuda)\\w+) +(?!cuda\\w+_v\\d)\\S", text));
        all("(?s)\\benum\\b[^{;()]*\\{(.*?)}", text).forEach(body -> names.addAll(all("(?:^|,)\\s*(\\w+)", body)));
        // A string or a function would pass for an address.
        names.removeIf(name -> name.matches(".*_(EXTENSION_NAME|EXTENSION_VERSION)|CL_(VERSION|API|CALLBACK).*"));
        // Those of the headers' own version.
        names.removeIf(name -> name.matches(
                "CU(BLAS|RAND|FFT|SPARSE|SOLVER)_VER.*|(CUDNN_\\w+|NCCL)_(MAJOR|MINOR|PATCH|SUFFIX|VERSION_CODE)"));
        return evaluate(names).keySet();
    }

    /** Returns the names that one file gives to structs and unions as it defines them. */
    Set<String> structs(String file) throws IOException {
        String text = textOf(file);
        Set<String> names = new TreeSet<>();
        Matcher start =
                Pattern.compile("typedef\\s+(?:struct|union)\\b[^{;]*\\{").matcher(text);
        while (start.find()) {
            int at = start.end();
            for (int depth = 1; depth > 0; at++) {
                depth += text.charAt(at) == '{' ? 1 : text.charAt(at) == '}' ? -1 : 0;
            }
            names.add(text.substring(at, text.indexOf(';', at))
                    .replaceFirst("__attribute__.*", "")
                    .strip());
        }
        names.addAll(all("(?m)^(?:struct|union)\\s+(cuda\\w+)\\s*\\{", text));
        return names;
    }

    /** Returns what the preprocessor leaves of one file, with its macros. */
    private String textOf(String file) throws IOException {
        StringBuilder text = new StringBuilder();
        boolean inside = false;
        for (String line : succeed(gcc(preamble, "-E", "-dD")).lines().toList()) {
            if (line.matches("# \\d+ \".*")) {
                inside = line.contains("/" + file + "\"");
            } else if (inside) {
                text.append(line).append('\n');
            }
        }
        return text.toString();
    }

    private static List<String> all(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private Output compile(List<String> expressions) throws IOException {
        StringBuilder source =
                new StringBuilder(preamble + "\n#include <stddef.h>\n#include <stdio.h>\n#line 1 \"probe\"\n");
        StringBuilder prints = new StringBuilder();
        for (int i = 0; i < expressions.size(); i++) {
            source.append("static const long long v%d = (long long) (%s);\n".formatted(i, expressions.get(i)));
            prints.append("printf(\"%lld\\n\", v").append(i).append(");\n");
        }
        source.append("#line 1 \"main\"\nint main(void) {\n").append(prints).append("}\n");
        return gcc(
                source.toString(),
                "-ftrack-macro-expansion=0",
                "-o",
                work.resolve("probe").toString());
    }

    private Output gcc(String source, String... options) throws IOException {
        Path file = Files.writeString(work.resolve("probe.c"), source);
        List<String> command = new ArrayList<>(List.of("gcc", "-w", "-I" + work, "-I" + include, file.toString()));
        others.forEach(folder -> command.add("-I" + folder));
        command.addAll(List.of(options));
        return run(command);
    }

    private static Output run(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Output(process.onExit().join().exitValue(), text);
    }

    private static String succeed(Output output) {
        assertEquals(0, output.status, output.text);
        return output.text;
    }
}
