package org.ferrule.internal.jni;

/** A device as the native library describes it. {@code kind} counts GPU, accelerator and CPU from 0. */
public record DeviceFacts(
        String id,
        String name,
        String vendor,
        String driver,
        int kind,
        int computeUnits,
        int maxGroupSize,
        int sliceAlignment,
        long memory,
        long maxAllocation,
        long localMemory,
        boolean sharesHostMemory,
        boolean hasDouble,
        boolean hasLongAtomics,
        boolean hasExactDivision) {}
