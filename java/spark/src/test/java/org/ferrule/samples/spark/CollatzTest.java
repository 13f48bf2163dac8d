package org.ferrule.samples.spark;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.deploy.SparkSubmit;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.ferrule.Device;
import org.ferrule.samples.spark.Collatz.Run;
import org.ferrule.testing.Eventually;
import org.ferrule.testing.Jvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a cluster of two executor processes on loopback. PoCL is set to show two devices. */
class CollatzTest {
    private static final String CLUSTER = "local-cluster[2,1,1024]";
    /** Empty in the executors, which load this class too. */
    private static final Path JARS = Path.of(System.getProperty("tests.jars", ""));

    private static final int PARTITIONS = 6;
    /** Two whole batches and a part for each partition. */
    private static final long LIMIT = PARTITIONS * (2L * Collatz.BATCH + 100);

    record Executor(long pid, String device, long programs) implements Serializable {}

    @TempDir
    Path folder;

    @Test
    void twoExecutorsCompileOnceOnTheAssignedDeviceAndMatchPlainJava() throws Exception {
        SparkConf conf = conf().set("spark.task.resource.gpu.amount", "1")
                .set("spark.executor.resource.gpu.amount", "1")
                .set("spark.worker.resource.gpu.amount", "1")
                .set("spark.worker.resource.gpu.discoveryScript", discoveryScript());
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            assertEquals(
                    plainRuns(spark),
                    Collatz.runs(Collatz.numbers(spark, LIMIT, PARTITIONS)).collect());
            Set<Executor> executors = executors(spark);
            assertEquals(2, executors.size(), executors::toString);
            executors.forEach(it -> assertEquals(new Executor(it.pid, "opencl:1", 1), it));
        }
    }

    @Test
    void theResultIsTheSameWhenAnExecutorIsKilledMidway() throws Exception {
        try (JavaSparkContext spark = new JavaSparkContext(conf())) {
            CountDownLatch lost = new CountDownLatch(1);
            spark.sc().addSparkListener(new SparkListener() {
                @Override
                public void onTaskEnd(SparkListenerTaskEnd end) {
                    if (end.reason() instanceof ExecutorLostFailure) {
                        lost.countDown();
                    }
                }
            });
            List<Run> expected = plainRuns(spark);
            Future<List<Run>> runs = haltingOnce(
                            Collatz.runs(Collatz.numbers(spark, LIMIT, PARTITIONS)), folder.toString())
                    .collectAsync();
            Path mark = folder.resolve("halted");
            Eventually.assertBecomes(() -> mark.toFile().length() > 0, "a task reached the middle");
            long pid = Long.parseLong(Files.readString(mark));
            ProcessHandle.current().descendants().filter(it -> it.pid() == pid).forEach(ProcessHandle::destroyForcibly);
            assertEquals(expected, runs.get(2, TimeUnit.MINUTES));
            assertTrue(lost.await(30, TimeUnit.SECONDS), "No task was lost.");
        }
    }

    @Test
    void theManualsSubmitLineWorks() throws Exception {
        String line = Pattern.compile("(?s)spark-submit (.*?)```")
                .matcher(Files.readString(Path.of(System.getProperty("tests.manual"))))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        List<String> words = new ArrayList<>(List.of("--conf", "spark.ui.enabled=false"));
        words.addAll(List.of("--conf", "spark.worker.resource.gpu.amount=1"));
        words.addAll(List.of("--conf", "spark.worker.resource.gpu.discoveryScript=" + discoveryScript()));
        Pattern.compile("[^\\s\\\\]+")
                .matcher(line)
                .results()
                .map(MatchResult::group)
                .forEach(word -> words.add(
                        word.replace("\"$MASTER\"", CLUSTER).replace("java/spark/build/lib", JARS.toString())));
        words.set(words.size() - 1, "100000");
        assertContains(Jvm.running(SparkSubmit.class).output(words.toArray(String[]::new)), "77031 takes 350 steps.");
    }

    /** The first task to reach the middle of the numbers writes down its process, and waits there to be killed. */
    private static JavaRDD<Run> haltingOnce(JavaRDD<Run> runs, String folder) {
        return runs.map(run -> {
            Path mark = Path.of(folder, "halted");
            if (run.start() > LIMIT / 2 + Collatz.BATCH && !Files.exists(mark)) {
                Files.writeString(mark, Long.toString(ProcessHandle.current().pid()));
                TimeUnit.MINUTES.sleep(2);
            }
            return run;
        });
    }

    /** Tasks that pause, so that neither executor takes them all. */
    private static Set<Executor> executors(JavaSparkContext spark) {
        return Collatz.numbers(spark, 21, 20)
                .map(ignored -> {
                    TimeUnit.MILLISECONDS.sleep(100);
                    Device device = Devices.ofThisTask();
                    return new Executor(
                            ProcessHandle.current().pid(),
                            device.info().id(),
                            device.usage().programs());
                })
                .collect()
                .stream()
                .collect(Collectors.toSet());
    }

    private static SparkConf conf() {
        return new SparkConf()
                .setMaster(CLUSTER)
                .setAppName("test")
                .set("spark.ui.enabled", "false")
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.cores.max", "2")
                .set("spark.executor.extraClassPath", JARS + "/*:" + System.getProperty("tests.classes"));
    }

    private String discoveryScript() throws Exception {
        Path script = Files.writeString(
                folder.resolve("gpus"), "#!/bin/sh\necho '{\"name\": \"gpu\", \"addresses\": [\"opencl:1\"]}'\n");
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"))
                .toString();
    }

    /** Returns the first of the longest runs in each batch. */
    private static List<Run> plainRuns(JavaSparkContext spark) {
        List<Run> runs = new ArrayList<>();
        for (List<Long> partition :
                Collatz.numbers(spark, LIMIT, PARTITIONS).glom().collect()) {
            for (int first = 0; first < partition.size(); first += Collatz.BATCH) {
                partition.subList(first, Math.min(first + Collatz.BATCH, partition.size())).stream()
                        .map(start -> new Run(start, (int)
                                LongStream.iterate(start, x -> x > 1, x -> x % 2 == 0 ? x / 2 : 3 * x + 1)
                                        .count()))
                        .reduce((a, b) -> b.steps() > a.steps() ? b : a)
                        .ifPresent(runs::add);
            }
        }
        return runs;
    }
}
