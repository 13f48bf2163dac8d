package org.ferrule.internal.interop;

import java.lang.reflect.Parameter;
import java.util.List;
import org.ferrule.DeviceArray;
import org.ferrule.internal.failure.Checks;
import org.jspecify.annotations.Nullable;

/** A kernel whose callers see other parameters than its compiled code has. */
public interface TranslatedKernel {
    /**
     * The arguments for the compiled code.
     *
     * @param checks is null if there are none. Otherwise four arguments for a failure log are still to be added.
     * @param overwritten the arrays of which the launch replaces every element, without reading any
     * @param temporary the arrays that were made for this launch alone
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared, and a list would cost each launch a copy.
    record Call(
            Object[] arguments,
            @Nullable Checks checks,
            List<DeviceArray<?>> overwritten,
            List<DeviceArray<?>> temporary) {}

    /** Returns the name of the compiled kernel. */
    String symbol();

    /** Returns the parameters that callers see. */
    List<Parameter> parameters();

    /** Returns whether the kernel may write the array that is given for a parameter. */
    boolean writes(int parameter);

    /** Returns the index of a primitive parameter among the compiled ones, or -1 for any other parameter. */
    int placeOf(int parameter);

    /** Returns a limit on the work items in a group, beyond the one that the driver states. */
    int maxGroupSize();

    /** Checks a caller's arguments. */
    Call call(@Nullable Object[] arguments);

    /** Refuses the parameters of a bound method if no arguments of their types would pass. */
    void checkTypes(List<Parameter> declared);
}
