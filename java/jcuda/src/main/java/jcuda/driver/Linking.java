package jcuda.driver;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import org.ferrule.cuda.CU;
import org.ferrule.internal.call.Extents;
import org.ferrule.internal.jcuda.Args;
import org.ferrule.internal.jcuda.HostMemory;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.internal.jni.NativeProgram;
import org.jspecify.annotations.Nullable;

/** Loading and linking modules, with their options. */
final class Linking {
    /** Enough zeros to end PTX, and for the driver to look for a header in what is too short to have one. */
    private static final int PADDING = 64;

    /** The driver writes to a link's options until that is destroyed. */
    private static final Map<Long, NativeOptions> OPTIONS = new ConcurrentHashMap<>();

    private Linking() {}

    static long image(Args args, byte[] image) {
        return image(args, Pointer.to(args.require("image", image)));
    }

    /** The driver takes no length with it, so it gets a copy that ends in zeros. One that is cut short is refused. */
    static long image(Args args, Pointer image) {
        long bytes = args.available(args.require("image", image));
        if (bytes == Long.MAX_VALUE) {
            return args.address("image", image);
        }
        long copy = padded(args, "image", image, Math.max(bytes, 0));
        NativeProgram.checkWhole(copy, bytes);
        return copy;
    }

    static int load(
            Args args, CUmodule module, long image, int count, int @Nullable [] options, @Nullable Pointer values) {
        long keys = count == 0 ? 0 : args.numbers("options", options, count, false);
        long table = count == 0 ? 0 : args.pointer("optionValues", values, Extents.times(count, Long.BYTES), true);
        return CU.ncuModuleLoadDataEx(args.made("module", module, Long.BYTES), image, count, keys, table);
    }

    static int cuModuleLoadDataJIT(Args args, CUmodule module, Pointer image, @Nullable JITOptions options) {
        NativeOptions own = new NativeOptions(options);
        long slot = args.made("module", module, Long.BYTES);
        return own.answer(CU.ncuModuleLoadDataEx(slot, image(args, image), own.count(), own.keys(), own.values()));
    }

    static int cuLinkCreate(Args args, @Nullable JITOptions options, CUlinkState state) {
        NativeOptions own = new NativeOptions(options);
        args.finish(() -> OPTIONS.put(Args.addressOf(state), own));
        return own.answer(
                CU.ncuLinkCreate_v2(own.count(), own.keys(), own.values(), args.made("stateOut", state, Long.BYTES)));
    }

    static int cuLinkAddData(
            Args args,
            CUlinkState state,
            int type,
            Pointer data,
            long size,
            @Nullable String name,
            @Nullable JITOptions options) {
        NativeOptions own = new NativeOptions(options);
        long code = padded(args, "data", data, size);
        long label = name == null ? 0 : args.text("name", name);
        int status = CU.ncuLinkAddData_v2(
                args.handle("state", state), type, code, size, label, own.count(), own.keys(), own.values());
        return answer(state, own.answer(status));
    }

    static int cuLinkAddFile(Args args, CUlinkState state, int type, String path, @Nullable JITOptions options) {
        NativeOptions own = new NativeOptions(options);
        int status = CU.ncuLinkAddFile_v2(
                args.handle("state", state), type, args.text("path", path), own.count(), own.keys(), own.values());
        return answer(state, own.answer(status));
    }

    static int cuLinkComplete(Args args, CUlinkState state, Pointer cubin, long[] size) {
        long sizeAddress = args.numbers("sizeOut", size, 1, true);
        int status =
                CU.ncuLinkComplete(args.handle("state", state), args.made("cubinOut", cubin, Long.BYTES), sizeAddress);
        HostMemory.attach(args, cubin, args.call.getLong(sizeAddress));
        return answer(state, status);
    }

    static int cuLinkDestroy(Args args, CUlinkState state) {
        NativeOptions own = OPTIONS.remove(args.handle("state", state));
        int status = CU.ncuLinkDestroy(Args.addressOf(state));
        return own == null ? status : own.answer(status);
    }

    /** The link's own options come last, since programs pass the same ones with each input. */
    private static int answer(CUlinkState state, int status) {
        NativeOptions own = OPTIONS.get(Args.addressOf(state));
        return own == null ? status : own.answer(status);
    }

    private static long padded(Args args, String name, Pointer code, long bytes) {
        long copy = args.call.out(Extents.checked(bytes) + PADDING);
        NativeHost.copy(args.pointer(name, code, bytes, false), copy, bytes);
        return copy;
    }
}
