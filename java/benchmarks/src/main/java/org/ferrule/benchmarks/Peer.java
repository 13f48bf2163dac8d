package org.ferrule.benchmarks;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.ferrule.Backend;
import org.ferrule.DeviceInfo;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.memory.HostBuffer;

/** Another binding, at work on the same driver objects as the {@link Baseline}. A failing call throws. */
abstract class Peer {
    static final int LENGTH = 256;

    final String name;
    final Baseline.Handles handles;
    /** The baseline's pinned memory, or its first GiB. */
    final ByteBuffer pinned;

    Peer(String name, Baseline baseline) {
        this.name = name;
        this.handles = baseline.handles();
        this.pinned = HostBuffer.at(handles.pinned(), Math.min(baseline.bytes, 1 << 30))
                .asByteBuffer()
                .order(ByteOrder.nativeOrder());
    }

    /** Returns those for a device's back end, and says why any of them cannot be had. */
    static List<Peer> of(DeviceInfo device, Baseline baseline) {
        boolean onCuda = device.backend() == Backend.CUDA;
        if (onCuda) {
            // They all leave that to their caller.
            CU.cuCtxSetCurrent(new CUcontext(baseline.handles().context()));
        }
        List<Peer> peers = new ArrayList<>();
        add(peers, () -> onCuda ? new JCudaPeer(baseline) : new JoclPeer(baseline));
        add(peers, () -> onCuda ? new JavaCppPeer(baseline) : new LwjglPeer(baseline));
        if (Runtime.version().feature() >= 22) {
            String type = Peer.class.getPackageName() + (onCuda ? ".ForeignCudaPeer" : ".ForeignOpenClPeer");
            add(
                    peers,
                    () -> Class.forName(type)
                            .asSubclass(Peer.class)
                            .getDeclaredConstructor(Baseline.class)
                            .newInstance(baseline));
        }
        return peers;
    }

    private static void add(List<Peer> peers, Callable<Peer> make) {
        try {
            Peer peer = make.call();
            peer.launch(1);
            peers.add(peer);
        } catch (Exception | LinkageError e) {
            System.err.println("A peer is left out: " + e);
        }
    }

    /** Launches so many times, with the last argument new each time, and waits. */
    abstract void launch(int count);

    /** One blocking copy from or to {@link #pinned}. */
    abstract void copyPinned(long bytes, boolean upload);

    /** One blocking copy, by whatever the binding has for a Java array. */
    abstract void copy(float[] array, boolean upload);

    /** The other way that its users have: through pinned memory that they keep. */
    final void stage(float[] array, boolean upload) {
        if (upload) {
            pinned.asFloatBuffer().put(array);
        }
        copyPinned(4L * array.length, upload);
        if (!upload) {
            pinned.asFloatBuffer().get(array);
        }
    }

    static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("A peer's call returned " + status + ".");
        }
    }
}
