package org.ferrule.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceInfo;

/**
 * {@code bench [KIND...] [DEVICE...] [FILE.tsv]}: measures everything on every device, unless it is told which. The rows
 * are printed as a table, and also written to the data file if one is named.
 */
public final class Benchmarks {
    private static final List<String> KINDS = List.of(
            "call",
            "launch",
            "request",
            "threads",
            "copy",
            "huge",
            "file",
            "cross",
            "profile",
            "program",
            "blas",
            "library",
            "dropin",
            "record",
            "compile",
            "start",
            "scale",
            "java",
            "algorithm");

    private Benchmarks() {}

    public static void main(String[] args) throws IOException {
        List<String> kinds = Arrays.stream(args).filter(KINDS::contains).toList();
        Optional<Path> file = Arrays.stream(args)
                .filter(arg -> arg.endsWith(".tsv"))
                .map(Path::of)
                .findFirst();
        List<String> ids = Arrays.stream(args)
                .filter(arg -> !KINDS.contains(arg) && !arg.endsWith(".tsv"))
                .toList();
        List<DeviceInfo> devices = Device.list().stream()
                .filter(info -> ids.isEmpty() || ids.contains(info.id()))
                .toList();
        if (devices.size() < Math.max(1, ids.size())) {
            System.err.println("Usage: bench [KIND...] [DEVICE...] [FILE.tsv]. The kinds are " + KINDS
                    + ", and the devices " + Device.list() + ".");
            System.exit(1);
        }
        System.out.printf(
                "Java %s, %d processors%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        devices.forEach(info -> System.out.println(info + ", " + info.driver()));
        System.out.println();
        try (PrintWriter data =
                new PrintWriter(file.isPresent() ? Files.newBufferedWriter(file.get()) : Writer.nullWriter())) {
            Table table = new Table(data);
            devices.forEach(info -> measure(info, kinds.isEmpty() ? KINDS : kinds, table));
            if (data.checkError()) {
                throw new IOException("The data file could not be written.");
            }
        }
    }

    private static void measure(DeviceInfo info, List<String> kinds, Table table) {
        long[] sizes = Copies.sizes(info, kinds.contains("huge") ? 4L << 30 : 1L << 30);
        try (Device device = Device.open(info);
                Baseline baseline = new Baseline(info, sizes[sizes.length - 1])) {
            List<Peer> peers = Stream.of("launch", "request", "copy").anyMatch(kinds::contains)
                    ? Peer.of(info, baseline)
                    : List.of();
            if (kinds.contains("call")) {
                Calls.measure(device, baseline, table);
            }
            if (kinds.contains("launch")) {
                Launches.measure(device, baseline, peers, table);
            }
            if (kinds.contains("request")) {
                Requests.measure(device, baseline, peers, table);
            }
            if (kinds.contains("threads")) {
                Servers.measure(device, baseline, table);
            }
            if (kinds.contains("copy") || kinds.contains("huge")) {
                Arrays.stream(sizes)
                        .filter(size -> kinds.contains(size > 1 << 30 ? "huge" : "copy"))
                        .forEach(size -> Copies.measure(device, baseline, peers, size, table));
            }
            if (kinds.contains("file")) {
                FileCopies.measure(device, baseline, table);
            }
            if (kinds.contains("cross")) {
                Crossings.measure(device, table);
            }
            if (kinds.contains("profile")) {
                Profiles.measure(device, table);
            }
            if (kinds.contains("program")) {
                Programs.measure(device, baseline, table);
            }
            if (kinds.contains("blas") && info.backend() == Backend.CUDA) {
                Products.measure(device, baseline, table);
                CapturedSteps.measure(device, baseline, table);
            }
            if (kinds.contains("library") && info.backend() == Backend.CUDA) {
                LibraryCalls.measure(device, table);
            }
            if (kinds.contains("dropin")) {
                DropIns.measure(device, baseline, table);
            }
            if (kinds.contains("record")) {
                Records.measure(device, table);
            }
            if (kinds.contains("java")) {
                JavaKernels.measure(device, table);
                JavaLoops.measure(device, table);
            }
            if (kinds.contains("algorithm")) {
                Algorithms.measure(device, table);
            }
            if (kinds.contains("scale")) {
                Scaling.measure(device, table);
            }
            if (kinds.contains("compile")) {
                ColdCompiles.measure(device, table);
            }
            if (kinds.contains("start")) {
                Starts.measure(device, table);
            }
        }
    }
}
