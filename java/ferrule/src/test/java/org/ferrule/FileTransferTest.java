package org.ferrule;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class FileTransferTest {
    /** The float 7, little-endian, after a header of three bytes. */
    private static final byte[] SEVEN = {1, 2, 3, 0, 0, (byte) 0xe0, 0x40};

    @TempDir
    Path folder;

    @OnEveryDevice
    void bytesArriveAsTheyLieInTheFile(Device device) throws IOException {
        DeviceArray<float[]> array = device.upload(new float[] {1, 2, 3});
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("seven"), SEVEN))) {
            array.slice(1, 2).upload(file, 3);
            assertEquals(0, file.position());
        }
        assertArrayEquals(new float[] {1, 7, 3}, array.download());
    }

    @OnEveryDevice
    void eachSizeGoesThereAndBack(Device device) throws IOException {
        for (int size : new int[] {0, 1, 20_000, 300_001, 600_001, (40 << 20) + 5}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            Path path = folder.resolve("size" + size);
            try (DeviceArray<byte[]> first = device.upload(bytes);
                    DeviceArray<byte[]> second = device.allocate(byte[].class, size);
                    FileChannel file = FileChannel.open(Files.write(path, SEVEN), READ, WRITE)) {
                first.download(file, SEVEN.length);
                second.upload(file, SEVEN.length);
                assertArrayEquals(bytes, second.download());
            }
            byte[] stored = Files.readAllBytes(path);
            assertArrayEquals(SEVEN, Arrays.copyOf(stored, SEVEN.length));
            assertArrayEquals(bytes, Arrays.copyOfRange(stored, SEVEN.length, stored.length));
        }
    }

    @OnEveryDevice
    void aFileThatIsOpenForAppendingGetsThePiecesInOrder(Device device) throws IOException {
        byte[] bytes = new byte[20 << 20];
        new Random(1).nextBytes(bytes);
        try (FileChannel file = FileChannel.open(folder.resolve("log"), CREATE, APPEND)) {
            device.upload(bytes).download(file, 0);
        }
        assertArrayEquals(bytes, Files.readAllBytes(folder.resolve("log")));
    }

    @OnEveryDevice
    void aFileThatCannotServeThrowsAndLeavesTheArray(Device device) throws IOException {
        DeviceArray<int[]> array = device.upload(new int[] {1, 2});
        FileChannel file = FileChannel.open(Files.write(folder.resolve("short"), SEVEN));
        assertFails(EOFException.class, () -> array.upload(file, 2), "needs 8 bytes", "has 7 bytes, of which 5");
        assertRefused(() -> array.upload(file, -1), "-1");
        assertRefused(() -> array.download(file, Long.MAX_VALUE), "position");
        assertThrows(NonWritableChannelException.class, () -> array.download(file, 0));
        file.close();
        assertThrows(ClosedChannelException.class, () -> array.upload(file, 0));
        assertThrows(ClosedChannelException.class, () -> array.download(file, 0));
        assertArrayEquals(new int[] {1, 2}, array.download());
        array.close();
        assertClosed(() -> array.upload(file, 0), "DeviceArray");
    }

    @OnEveryDevice
    void aDownloadFollowsAKernelAndAFileThatShrinksMeanwhileThrows(Device device) throws Exception {
        Program common = Kernels.common(device);
        DeviceArray<int[]> source = device.upload(new int[] {42});
        DeviceArray<int[]> array = device.allocate(int[].class, 1 << 18);
        try (FileChannel file = FileChannel.open(folder.resolve("result"), CREATE, READ, WRITE)) {
            Kernels.slowCopy(common, device.queue(), source, array);
            array.download(file, 0);
            assertEquals(42, Files.readAllBytes(folder.resolve("result"))[0]);

            Kernels.slowCopy(common, device.queue(), source, array);
            CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS).execute(() -> {
                try {
                    file.truncate(100);
                } catch (IOException e) {
                    throw new AssertionError(e);
                }
            });
            assertFails(EOFException.class, () -> array.upload(file, 0), "needs 1048576 bytes", "has 100 bytes");
        }
    }
}
