package org.ferrule.cuda.runtime;

import static org.ferrule.cuda.runtime.cudaMemcpyKind.*;

import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.call.Members;
import org.ferrule.internal.cuda.Lifetimes;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.memory.HostBuffer;
import org.jspecify.annotations.Nullable;

/** The two sides of a copy. Each is a {@link CUdeviceptr}, a {@link HostBuffer} or an array of primitives. */
final class Copies {
    private Copies() {}

    static long source(Call call, Object side, long bytes, int kind, boolean kept) {
        checkKind(call, "src", side, kind, kind == cudaMemcpyHostToDevice);
        return pass(call, "src", side, bytes, false, kept);
    }

    static long target(Call call, Object side, long bytes, int kind, boolean kept) {
        checkKind(call, "dst", side, kind, kind == cudaMemcpyDeviceToHost);
        return pass(call, "dst", side, bytes, true, kept);
    }

    static void bringBack(Call call, long address, Object target) {
        if (target.getClass().isArray()) {
            call.getArray(address, target);
        }
    }

    /** Refuses a box that reaches beyond a buffer. Its width counts elements if an array takes part, and else bytes. */
    static void check(cudaMemcpy3DParms copy) {
        long width = Extents.times(
                copy.extent().width(), elementSize(copy.srcArray() != null ? copy.srcArray() : copy.dstArray()));
        checkSide("srcPtr", copy.srcPtr(), copy.srcPos(), width, copy.extent());
        checkSide("dstPtr", copy.dstPtr(), copy.dstPos(), width, copy.extent());
    }

    private static void checkSide(String name, cudaPitchedPtr side, cudaPos at, long width, cudaExtent box) {
        long slice = Extents.rows(at.x(), at.y(), width, box.height(), side.pitch());
        long bytes = Extents.slices(slice, at.z(), box.depth(), Extents.times(side.pitch(), side.ysize()));
        HostBuffer buffer = Members.noted(HostAccess.get().bufferOf(side), cudaPitchedPtr.PTR);
        if (buffer != null && buffer.size() < bytes) {
            throw new IllegalArgumentException(
                    name + " has " + buffer.size() + " bytes, but the copy reaches " + bytes + ".");
        }
    }

    private static int elementSize(@Nullable cudaArray_t array) {
        if (array == null) {
            return 1;
        }
        cudaChannelFormatDesc format = CUDART.cudaGetChannelDesc(array);
        return (format.x() + format.y() + format.z() + format.w()) / Byte.SIZE;
    }

    private static void checkKind(Call call, String name, Object side, int kind, boolean onHost) {
        if (kind != cudaMemcpyDefault && (onHost || kind == cudaMemcpyHostToHost) == side instanceof CUdeviceptr) {
            throw call.refuse(name + " is a " + side.getClass().getSimpleName() + ", which does not go with "
                    + stringFor(kind) + ". With cudaMemcpyDefault, the runtime finds out where each side is.");
        }
    }

    private static long pass(Call call, String name, Object side, long bytes, boolean written, boolean kept) {
        if (side instanceof CUdeviceptr pointer) {
            return pointer.address();
        } else if (side instanceof HostBuffer buffer) {
            return call.buffer(name, buffer, Extents.checked(bytes), written, kept && !Lifetimes.isRegistered(buffer));
        } else if (side.getClass().isArray()
                && side.getClass().getComponentType().isPrimitive()) {
            return call.bytes(name, side, Extents.checked(bytes), true, kept);
        }
        throw call.refuse(name + " is a " + side.getClass().getTypeName()
                + ". Pass a CUdeviceptr, such as CUdeviceptr.of(array), a HostBuffer or an array of primitives.");
    }
}
