package jcuda.driver;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUDA_GRAPH_INSTANTIATE_PARAMS;
import org.ferrule.cuda.CUgraphExecUpdateResultInfo;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.jcuda.Args;
import org.ferrule.internal.jcuda.Graphs;
import org.ferrule.internal.life.Resource;
import org.jspecify.annotations.Nullable;

/** The functions on a graph's nodes whose parameters are not C's. */
final class Nodes {
    private record HostCall(CUhostFn function, @Nullable Object data) implements Runnable {
        @Override
        public void run() {
            function.call(data);
        }
    }

    /** By the user data that C has for it, for as long as a graph has it. */
    private static final Map<Long, WeakReference<HostCall>> HOST_CALLS = new ConcurrentHashMap<>();

    private Nodes() {}

    static long host(Args args, CUDA_HOST_NODE_PARAMS params) {
        HostCall hostCall = new HostCall(args.require("fn", args.require("nodeParams", params).fn), params.userData);
        Call call = args.call;
        long struct = call.out(org.ferrule.cuda.CUDA_HOST_NODE_PARAMS.SIZEOF);
        call.putLong(struct + org.ferrule.cuda.CUDA_HOST_NODE_PARAMS.FN, Graphs.hostFunction(args, false, hostCall));
        long id = call.callbackId();
        call.putLong(struct + org.ferrule.cuda.CUDA_HOST_NODE_PARAMS.USERDATA, id);
        HOST_CALLS.put(id, new WeakReference<>(hostCall));
        Resource.CLEANER.register(hostCall, () -> HOST_CALLS.remove(id));
        return struct;
    }

    /** Returns room for C's struct, from which the program's own objects are found again. */
    static long recall(Args args, CUDA_HOST_NODE_PARAMS params) {
        return args.filled("nodeParams", params, org.ferrule.cuda.CUDA_HOST_NODE_PARAMS.SIZEOF, (struct, frame, at) -> {
            WeakReference<HostCall> known =
                    HOST_CALLS.get(frame.call.getLong(at + org.ferrule.cuda.CUDA_HOST_NODE_PARAMS.USERDATA));
            HostCall hostCall = known == null ? null : known.get();
            struct.fn = hostCall == null ? null : hostCall.function;
            struct.userData = hostCall == null ? null : hostCall.data;
        });
    }

    /** This is the form of JCuda 11. Since CUDA 12 the driver writes no log, so that is left empty. */
    static int cuGraphInstantiate(
            Args args,
            CUgraphExec executable,
            CUgraph graph,
            @Nullable CUgraphNode errorNode,
            byte @Nullable [] log,
            long logSize) {
        long params = args.call.out(CUDA_GRAPH_INSTANTIATE_PARAMS.SIZEOF);
        int status = CU.ncuGraphInstantiateWithParams(
                args.made("phGraphExec", executable, Long.BYTES), args.handle("hGraph", graph), params);
        if (errorNode != null) {
            args.at(errorNode, CUDA_GRAPH_INSTANTIATE_PARAMS.nhErrNode_out(params));
        }
        if (log != null && Math.min(log.length, logSize) > 0) {
            log[0] = 0;
        }
        return status;
    }

    /** Since CUDA 12, both answers come in one struct. They matter most after a failure. */
    static int cuGraphExecUpdate(
            Args args, CUgraphExec executable, CUgraph graph, CUgraphNode errorNode, int[] result) {
        args.require("hErrorNode_out", errorNode);
        args.require("updateResult_out", result);
        long info = args.call.out(CUgraphExecUpdateResultInfo.SIZEOF);
        int status =
                CU.ncuGraphExecUpdate_v2(args.handle("hGraphExec", executable), args.handle("hGraph", graph), info);
        args.at(errorNode, CUgraphExecUpdateResultInfo.nerrorNode(info));
        result[0] = CUgraphExecUpdateResultInfo.nresult(info);
        return status;
    }
}
