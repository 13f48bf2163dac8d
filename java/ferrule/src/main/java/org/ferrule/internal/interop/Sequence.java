package org.ferrule.internal.interop;

import java.util.List;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.internal.failure.Checks;
import org.jspecify.annotations.Nullable;

/**
 * Launches that take one place in the order of work, and that fail as one.
 *
 * @param name what a profile calls them
 * @param checks what the launches can report, or null if they take no failure log
 * @param read the program's arrays on which the results depend
 * @param written the program's arrays that the launches may change
 * @param overwritten those of the written arrays in which every element is replaced
 * @param scratch the arrays that were made for these launches
 */
public record Sequence(
        String name,
        List<Step> steps,
        @Nullable Checks checks,
        List<DeviceArray<?>> read,
        List<DeviceArray<?>> written,
        List<DeviceArray<?>> overwritten,
        List<DeviceArray<?>> scratch) {
    /** As an argument, this stands for the four that a kernel takes for its failure log. */
    public static final Object FAILURE_LOG = new Object();

    /**
     * One launch. An argument is a boxed primitive, an array whose type is not checked, a {@link Slice}, {@link #FAILURE_LOG}, or
     * a list of arguments.
     */
    public record Step(Kernel kernel, Grid grid, List<?> arguments) {}

    /** Stands for two arguments: the array from an earlier start that any driver can pass, and the bytes to skip. */
    public record Slice(DeviceArray<?> array) {}
}
