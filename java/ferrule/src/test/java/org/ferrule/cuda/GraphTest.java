package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUgraphNodeType.*;
import static org.ferrule.cuda.CUmemorytype.*;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.error.DriverException;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.io.TempDir;

class GraphTest {
    private static final int RELAXED = CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;

    static CUDA_KERNEL_NODE_PARAMS oneBlock(CUfunction function, int threads) {
        return CUDA_KERNEL_NODE_PARAMS
                .create()
                .func(function)
                .gridDimX(1)
                .gridDimY(1)
                .gridDimZ(1)
                .blockDimX(threads)
                .blockDimY(1)
                .blockDimZ(1);
    }

    private static CUgraphNode[] after(CUgraphNode... nodes) {
        return nodes;
    }

    private static CUDA_MEMCPY3D download(CUdeviceptr from, HostBuffer to) {
        return CUDA_MEMCPY3D
                .create()
                .srcMemoryType(CU_MEMORYTYPE_DEVICE)
                .srcDevice(from)
                .dstMemoryType(CU_MEMORYTYPE_HOST)
                .dstHost(to)
                .WidthInBytes(to.size())
                .Height(1)
                .Depth(1);
    }

    private static void run(Cu cu, CUgraphExec executable) {
        cuGraphLaunch(executable, cu.stream);
        cuStreamSynchronize(cu.stream);
    }

    @OnEveryDevice(Backend.CUDA)
    void aGraphBuiltByHandRunsAndIsChanged(Device device) {
        try (Cu cu = new Cu(device)) {
            CUdeviceptr values = cu.upload(0, 0);
            HostBuffer result = cu.pinned(0, 0);
            List<Integer> seen = new CopyOnWriteArrayList<>();
            CUgraph graph = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            CUDA_MEMSET_NODE_PARAMS fill = CUDA_MEMSET_NODE_PARAMS
                    .create()
                    .dst(values)
                    .value(40)
                    .elementSize(4)
                    .width(2)
                    .height(1);
            CUDA_KERNEL_NODE_PARAMS add = oneBlock(cu.add(), 2).kernelParams(List.of(values, 2));
            CUgraphNode filling = cuGraphAddMemsetNode(graph, null, fill, cu.context);
            CUgraphNode adding = cuGraphAddKernelNode(graph, after(filling), add);
            CUgraphNode copying = cuGraphAddMemcpyNode(graph, after(adding), download(values, result), cu.context);
            CUgraphNode telling = cuGraphAddHostNode(
                    graph, after(copying), CUDA_HOST_NODE_PARAMS.create().fn(() -> seen.add(result.getInt(4))));
            System.gc();
            CUgraphExec executable = cu.own(cuGraphInstantiateWithFlags(graph, 0), CU::cuGraphExecDestroy);
            cuGraphUpload(executable, cu.stream);
            run(cu, executable);

            cuGraphExecKernelNodeSetParams(executable, adding, add.kernelParams(List.of(values, 3)));
            run(cu, executable);
            cuGraphExecMemsetNodeSetParams(executable, filling, fill.value(50), cu.context);
            run(cu, executable);
            cuGraphNodeSetEnabled(executable, adding, 0);
            assertEquals(0, cuGraphNodeGetEnabled(executable, adding));
            cuGraphExecHostNodeSetParams(
                    executable, telling, CUDA_HOST_NODE_PARAMS.create().fn(() -> seen.add(-result.getInt(0))));
            System.gc();
            run(cu, executable);
            assertEquals(List.of(42, 43, 53, -50), seen);

            assertEquals(2, cuGraphKernelNodeGetParams(adding).blockDimX());
            assertEquals(40, cuGraphMemsetNodeGetParams(filling).value());
            assertEquals(result.address(), cuGraphMemcpyNodeGetParams(copying).dstHost());
            assertNotEquals(0, cuGraphHostNodeGetParams(telling).fn());
            Cu.assumeVersion(12040);
            assertRefused(() -> cuGraphKernelNodeSetParams(adding, add.kernelParams(List.of(values))), "[8, 4]", "[8]");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aGraphTellsItsShape(Device device, @TempDir Path folder) throws Exception {
        Cu.assumeVersion(12030);
        try (Cu cu = new Cu(device)) {
            CUgraph graph = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            assertEquals(0, cuGraphGetNodes(graph).length);
            CUevent event = cu.event();
            CUgraphNode root = cuGraphAddEmptyNode(graph, null);
            CUgraphNode record = cuGraphAddEventRecordNode(graph, after(root), event);
            CUgraphNode wait = cuGraphAddEventWaitNode(graph, null, event);
            cuGraphAddDependencies(graph, after(record), after(wait));
            cuGraphAddDependencies(graph, after(root), after(wait), null);
            assertEquals(Set.of(root, record, wait), Set.of(cuGraphGetNodes(graph)));
            assertArrayEquals(after(root), cuGraphGetRootNodes(graph));
            assertEquals(Set.of(root, record), Set.of(cuGraphNodeGetDependencies(wait)));
            cuGraphRemoveDependencies(graph, after(root), after(wait));
            assertArrayEquals(after(record), cuGraphNodeGetDependentNodes(root));

            CUgraphNode[] from = new CUgraphNode[3];
            CUgraphNode[] to = new CUgraphNode[3];
            assertEquals(2, cuGraphGetEdges(graph, null, null));
            assertEquals(2, cuGraphGetEdges(graph, from, to, CUgraphEdgeData.create(3)));
            assertEquals(wait, to[Arrays.asList(from).indexOf(record)]);
            assertNull(from[2]);
            assertEquals(
                    List.of(event, event),
                    List.of(cuGraphEventRecordNodeGetEvent(record), cuGraphEventWaitNodeGetEvent(wait)));

            CUgraph clone = cu.own(cuGraphClone(graph), CU::cuGraphDestroy);
            assertEquals(CU_GRAPH_NODE_TYPE_WAIT_EVENT, cuGraphNodeGetType(cuGraphNodeFindInClone(wait, clone)));
            cuGraphDestroyNode(wait);
            assertEquals(List.of(2, 3), List.of(cuGraphGetNodes(graph).length, cuGraphGetNodes(clone).length));
            cuGraphDebugDotPrint(graph, folder.resolve("graph.dot").toString(), 0);
            assertContains(Files.readString(folder.resolve("graph.dot")), "digraph", "EMPTY");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aCapturedGraphReplaysAndHoldsWhatItUses(Device device) {
        try (Cu cu = new Cu(device)) {
            CUfunction add = cu.add();
            CUdeviceptr value = cu.upload(0);
            HostBuffer source = device.allocatePinned(1 << 20);
            source.putInt(0, 40);
            AtomicInteger calls = new AtomicInteger();
            CUhostFn function = calls::incrementAndGet;
            WeakReference<Object> reference = new WeakReference<>(function);

            cuStreamBeginCapture(cu.stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
            cuMemcpyHtoDAsync(value, source.slice(0, 4), cu.stream);
            cu.launch(add, 1, value, 2);
            cuLaunchHostFunc(cu.stream, function);
            assertEquals(CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE, cuStreamIsCapturing(cu.stream));
            CUgraph[] growing = new CUgraph[1];
            cuStreamGetCaptureInfo(cu.stream, null, growing, null, null);
            CUgraph graph = cuStreamEndCapture(cu.stream);
            assertEquals(List.of(growing[0], 3), List.of(graph, cuGraphGetNodes(graph).length));

            CUDA_GRAPH_INSTANTIATE_PARAMS how =
                    CUDA_GRAPH_INSTANTIATE_PARAMS.create().result_out(-1);
            CUgraphExec executable = cuGraphInstantiateWithParams(graph, how);
            assertEquals(List.of(0, 0L), List.of(how.result_out(), cuGraphExecGetFlags(executable)));
            cuGraphDestroy(graph);
            source.close();
            function = null;
            for (int replay = 1; replay <= 2; replay++) {
                System.gc();
                run(cu, executable);
                assertEquals(List.of(42, replay), List.of(cu.download(value, 1)[0], calls.get()));
            }
            cuGraphExecDestroy(executable);
            assertCollected(reference, "the host function");
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void anExecutableIsUpdatedFromAnotherCapture(Device device) {
        try (Cu cu = new Cu(device)) {
            CUfunction add = cu.add();
            CUdeviceptr value = cu.upload(0);
            List<CUgraph> graphs = new ArrayList<>();
            for (int amount : new int[] {1, 100}) {
                cuStreamBeginCapture(cu.stream, RELAXED);
                cu.launch(add, 1, value, amount);
                graphs.add(cu.own(cuStreamEndCapture(cu.stream), CU::cuGraphDestroy));
            }
            CUgraphExec executable = cu.own(cuGraphInstantiateWithFlags(graphs.get(0), 0), CU::cuGraphExecDestroy);
            run(cu, executable);
            CUgraphExecUpdateResultInfo result = CUgraphExecUpdateResultInfo.create();
            cuGraphExecUpdate(executable, graphs.get(1), result);
            run(cu, executable);
            assertArrayEquals(new int[] {101}, cu.download(value, 1));

            CUgraph parent = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            CUgraphNode child = cuGraphAddChildGraphNode(parent, null, graphs.get(1));
            assertEquals(1, cuGraphGetNodes(cuGraphChildGraphNodeGetGraph(child)).length);
            assertThrows(DriverException.class, () -> cuGraphExecUpdate(executable, parent, result));
            assertNotEquals(CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_SUCCESS, result.result());
            assertEquals(RELAXED, cuThreadExchangeStreamCaptureMode(cuThreadExchangeStreamCaptureMode(RELAXED)));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void nodesOfAnyKindComeFromOneUnion(Device device) {
        Cu.assumeVersion(12030);
        try (Cu cu = new Cu(device)) {
            CUgraph graph = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            CUgraphNodeParams allocation = CUgraphNodeParams.create()
                    .type(CU_GRAPH_NODE_TYPE_MEM_ALLOC)
                    .alloc(it -> it.bytesize(4)
                            .poolProps()
                            .allocType(CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED)
                            .location()
                            .type(CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE)
                            .id(cu.device.address()));
            CUgraphNode allocating = cuGraphAddNode(graph, null, allocation);
            CUdeviceptr memory = allocation.alloc().dptr();
            assertEquals(memory, cuGraphMemAllocNodeGetParams(allocating).dptr());
            CUgraphNode filling = cuGraphAddNode(
                    graph,
                    after(allocating),
                    null,
                    CUgraphNodeParams.create()
                            .type(CU_GRAPH_NODE_TYPE_MEMSET)
                            .memset(it -> it.dst(memory)
                                    .value(42)
                                    .elementSize(4)
                                    .width(1)
                                    .height(1)
                                    .ctx(cu.context)));
            HostBuffer result = cu.pinned(0);
            CUgraphNode copying = cuGraphAddNode(
                    graph,
                    after(filling),
                    CUgraphNodeParams.create()
                            .type(CU_GRAPH_NODE_TYPE_MEMCPY)
                            .memcpy(it -> it.copyCtx(cu.context).copyParams(download(memory, result))));
            assertEquals(memory, cuGraphMemFreeNodeGetParams(cuGraphAddMemFreeNode(graph, after(copying), memory)));
            run(cu, cu.own(cuGraphInstantiateWithFlags(graph, 0), CU::cuGraphExecDestroy));
            assertEquals(42, result.getInt(0));
            assertTrue(
                    cuDeviceGetGraphMemAttribute(cu.device, CUgraphMem_attribute.CU_GRAPH_MEM_ATTR_USED_MEM_HIGH) >= 4);
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aUserObjectIsDestroyedWithItsLastReference(Device device) throws Exception {
        try (Cu cu = new Cu(device)) {
            CountDownLatch destroyed = new CountDownLatch(1);
            CUuserObject object =
                    cuUserObjectCreate(destroyed::countDown, 1, CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
            CUgraph graph = cu.own(cuGraphCreate(0), CU::cuGraphDestroy);
            cuUserObjectRetain(object, 1);
            cuGraphRetainUserObject(graph, object, 1, 0);
            cuUserObjectRelease(object, 2);
            assertFalse(destroyed.await(20, TimeUnit.MILLISECONDS));
            cuGraphReleaseUserObject(graph, object, 1);
            assertTrue(destroyed.await(30, TimeUnit.SECONDS));
        }
    }
}
