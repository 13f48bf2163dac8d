package org.ferrule;

import org.ferrule.internal.jni.DeviceFacts;
import org.jspecify.annotations.Nullable;

/** What is known of a device before it is opened. A GPU that has both back ends appears once for each. */
public final class DeviceInfo {
    /** What sort of processor a device is, from the usually fastest down. */
    public enum Kind {
        /** A graphics processor. */
        GPU,
        /** Any other dedicated device. */
        ACCELERATOR,
        /** The host's own processor. */
        CPU
    }

    final DeviceFacts facts;
    private final Backend backend;

    DeviceInfo(Backend backend, DeviceFacts facts) {
        this.backend = backend;
        this.facts = facts;
    }

    /** Returns the back end's name and an index, such as {@code cuda:0} or {@code opencl:1}. */
    public String id() {
        return facts.id();
    }

    /** Returns the name that the driver gives the device. */
    public String name() {
        return facts.name();
    }

    /** Returns the name that the driver gives the device's maker. */
    public String vendor() {
        return facts.vendor();
    }

    /** Returns the version of CUDA or OpenCL that the driver offers, in its own words. */
    public String driver() {
        return facts.driver();
    }

    /** Returns the back end. */
    public Backend backend() {
        return backend;
    }

    /** Returns the sort of processor. */
    public Kind kind() {
        return Kind.values()[facts.kind()];
    }

    /** Returns the number of multiprocessors or cores. */
    public int computeUnits() {
        return facts.computeUnits();
    }

    /** Returns the device's memory in bytes. */
    public long memory() {
        return facts.memory();
    }

    /** Returns the most bytes in one array. */
    public long maxAllocation() {
        return facts.maxAllocation();
    }

    /** Returns the most bytes of local memory, which CUDA calls shared memory, for one group. */
    public long localMemory() {
        return facts.localMemory();
    }

    /** Returns the most work items in one group. {@link Kernel#maxGroupSize} may be less. */
    public int maxGroupSize() {
        return facts.maxGroupSize();
    }

    /** Returns the number of bytes at a multiple of which a slice must start for a kernel to get it without a copy. */
    public int sliceAlignment() {
        return facts.sliceAlignment();
    }

    /** Returns whether the device's memory is the host's, as for a CPU or an integrated GPU. */
    public boolean sharesHostMemory() {
        return facts.sharesHostMemory();
    }

    /** Returns whether kernels can use {@code double}. */
    public boolean supportsDouble() {
        return facts.hasDouble();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceInfo info && id().equals(info.id());
    }

    @Override
    public int hashCode() {
        return id().hashCode();
    }

    /** Returns the id and the name. */
    @Override
    public String toString() {
        return id() + " (" + name() + ")";
    }
}
