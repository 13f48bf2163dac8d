package org.ferrule;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** What a kernel's source asks of its launches, and what the compiler has made of it. */
public final class KernelAttributes {
    /** In the order of the methods below, and empty where there is none. */
    private final String[] values;

    KernelAttributes(String[] values) {
        this.values = values;
    }

    /** Returns the three sides of {@code reqd_work_group_size}. They are the default, and any others are refused. */
    public Optional<List<Integer>> requiredGroupSize() {
        return sides(0);
    }

    /** Returns the three sides of OpenCL's {@code work_group_size_hint}. */
    public Optional<List<Integer>> groupSizeHint() {
        return sides(1);
    }

    /** Returns the type in OpenCL's {@code vec_type_hint}. */
    public Optional<String> vectorTypeHint() {
        return text(2);
    }

    /** Returns the first number of CUDA's {@code __launch_bounds__}. A larger group is refused. */
    public OptionalInt maxThreadsPerBlock() {
        return number(3);
    }

    /** Returns the second number of CUDA's {@code __launch_bounds__}. */
    public OptionalInt minBlocksPerMultiprocessor() {
        return number(4);
    }

    /** Returns the registers that each thread takes on CUDA. */
    public OptionalInt registers() {
        return number(5);
    }

    /** Returns the bytes of local or shared memory that the kernel declares, without any {@link LocalMemory}. */
    public long localMemory() {
        return Long.parseLong(values[6]);
    }

    private Optional<String> text(int index) {
        return Optional.of(values[index]).filter(value -> !value.isEmpty());
    }

    private Optional<List<Integer>> sides(int index) {
        return text(index)
                .map(it ->
                        Arrays.stream(it.split(" ", -1)).map(Integer::valueOf).toList());
    }

    private OptionalInt number(int index) {
        return text(index).stream().mapToInt(Integer::parseInt).findAny();
    }
}
