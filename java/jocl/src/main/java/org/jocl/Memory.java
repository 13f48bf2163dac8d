package org.jocl;

import static org.ferrule.opencl.CL.*;
import static org.jocl.Args.addressOf;

import java.nio.ByteBuffer;
import java.util.function.LongSupplier;
import org.ferrule.error.DriverException;
import org.ferrule.internal.dropin.Targets;
import org.ferrule.internal.opencl.Lifetimes;
import org.ferrule.internal.opencl.Regions;
import org.ferrule.opencl.CLImageDesc;
import org.ferrule.opencl.CLImageFormat;
import org.ferrule.opencl.CLMem;
import org.jspecify.annotations.Nullable;

/** The host's memory behind buffers and images, and the driver's memory that the host sees. */
final class Memory {
    private Memory() {}

    /** What the driver keeps lasts as long as the new object. For a Java array, that is a copy. */
    static long host(Args args, long flags, @Nullable Pointer host, LongSupplier size) {
        if (host == null) {
            return 0;
        }
        if (Lifetimes.usesHostMemory(flags)) {
            args.keeping((name, span, written) -> args.keptCopy(name, span));
            args.finish(() -> Lifetimes.withMemory(args.call, new CLMem(args.made())));
        }
        return args.pointer("host_ptr", host, size.getAsLong(), false);
    }

    static long sizeOf(Args args, @Nullable cl_image_format format, @Nullable cl_image_desc image) {
        long about = args.struct("image_desc", image, CLImageDesc.SIZEOF, cl_image_desc::write);
        return Regions.ofImage(CLImageFormat.create(formatOf(args, format)), CLImageDesc.create(about));
    }

    /** An image that cannot be asked is left for the call itself to report. */
    static long sizeOf(Args args, @Nullable cl_mem image, long[] region, long rowPitch, long slicePitch) {
        try {
            return Regions.inImage(new CLMem(addressOf(image)), args.require("region", region), rowPitch, slicePitch);
        } catch (DriverException e) {
            return 0;
        }
    }

    static @Nullable cl_mem clCreateImage2D(
            Args args,
            cl_context context,
            long flags,
            cl_image_format[] formats,
            long width,
            long height,
            long pitch,
            @Nullable Pointer host,
            int @Nullable [] errcode) {
        long format = args.structs("image_format", formats, 1, CLImageFormat.SIZEOF, cl_image_format::write);
        long pixels = host(
                args, flags, host, () -> Regions.ofImage(CLImageFormat.create(format), width, height, 1, pitch, 0));
        return args.created(
                new cl_mem(),
                nclCreateImage2D(
                        addressOf(context), flags, format, width, height, pitch, pixels, args.errcode(errcode)));
    }

    static @Nullable cl_mem clCreateImage3D(
            Args args,
            cl_context context,
            long flags,
            cl_image_format[] formats,
            long width,
            long height,
            long depth,
            long rowPitch,
            long slicePitch,
            @Nullable Pointer host,
            int @Nullable [] errcode) {
        long format = args.structs("image_format", formats, 1, CLImageFormat.SIZEOF, cl_image_format::write);
        long pixels = host(
                args,
                flags,
                host,
                () -> Regions.ofImage(CLImageFormat.create(format), width, height, depth, rowPitch, slicePitch));
        return args.created(
                new cl_mem(),
                nclCreateImage3D(
                        addressOf(context),
                        flags,
                        format,
                        width,
                        height,
                        depth,
                        rowPitch,
                        slicePitch,
                        pixels,
                        args.errcode(errcode)));
    }

    static @Nullable ByteBuffer clEnqueueMapBuffer(
            Args args,
            cl_command_queue queue,
            cl_mem buffer,
            boolean blocking,
            long flags,
            long offset,
            long size,
            int waits,
            cl_event @Nullable [] waitList,
            @Nullable cl_event event,
            int @Nullable [] errcode) {
        checkFits(args, size);
        long address = nclEnqueueMapBuffer(
                addressOf(queue),
                addressOf(buffer),
                blocking ? 1 : 0,
                flags,
                offset,
                size,
                waits,
                args.events(waits, waitList),
                args.event(event),
                args.errcode(errcode));
        return args.succeeded() ? Targets.view(address, size) : null;
    }

    static @Nullable ByteBuffer clEnqueueMapImage(
            Args args,
            cl_command_queue queue,
            cl_mem image,
            boolean blocking,
            long flags,
            long[] origin,
            long[] region,
            long[] rowPitch,
            long @Nullable [] slicePitch,
            int waits,
            cl_event @Nullable [] waitList,
            @Nullable cl_event event,
            int @Nullable [] errcode) {
        long[] slices = slicePitch == null ? new long[1] : slicePitch;
        long box = args.numbers("region", region, 3, false);
        checkFits(args, sizeOf(args, image, region, 0, 0));
        long address = nclEnqueueMapImage(
                addressOf(queue),
                addressOf(image),
                blocking ? 1 : 0,
                flags,
                args.numbers("origin", origin, 3, false),
                box,
                args.numbers("image_row_pitch", rowPitch, 1, true),
                args.numbers("image_slice_pitch", slices, 1, true),
                waits,
                args.events(waits, waitList),
                args.event(event),
                args.errcode(errcode));
        return args.succeeded() ? Targets.view(address, sizeOf(args, image, region, rowPitch[0], slices[0])) : null;
    }

    static @Nullable Pointer clSVMAlloc(Args args, cl_context context, long flags, long size, int alignment) {
        long address = nclSVMAlloc(addressOf(context), flags, size, alignment);
        if (address == 0) {
            return null;
        }
        Pointer memory = args.at(new Pointer(), address);
        memory.buffer = Targets.view(address, size);
        return memory;
    }

    /** So that memory which has been freed is handed out no more. */
    static void detach(@Nullable Pointer memory) {
        if (memory != null && memory.nativePointer != 0) {
            memory.buffer = null;
        }
    }

    private static long formatOf(Args args, @Nullable cl_image_format format) {
        return args.struct("image_format", format, CLImageFormat.SIZEOF, cl_image_format::write);
    }

    private static void checkFits(Args args, long size) {
        if (size > Integer.MAX_VALUE) {
            throw args.call.refuse(size + " bytes do not fit a ByteBuffer. Map less than 2 GiB at a time.");
        }
    }
}
