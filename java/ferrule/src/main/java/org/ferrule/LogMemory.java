package org.ferrule;

import org.ferrule.internal.failure.FailureLog;

/** The array behind a {@link FailureLog}. */
final class LogMemory implements FailureLog.Memory {
    final DeviceArray<int[]> words;

    private LogMemory(DeviceArray<int[]> words) {
        this.words = words;
    }

    static FailureLog newLog(Device device, boolean isReplayed) {
        LogMemory memory = new LogMemory(device.scratch(int[].class, FailureLog.WORDS, true));
        return Capture.outside(() -> device.failures.newLog(memory, isReplayed));
    }

    @Override
    public int[] read() {
        return words.download();
    }

    @Override
    public void zero() {
        words.upload(new int[FailureLog.WORDS]);
    }
}
