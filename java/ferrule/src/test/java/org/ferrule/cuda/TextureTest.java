package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUresourcetype.*;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

/** Arrays, textures, surfaces and tensor maps. */
class TextureTest {
    private static final String KERNELS = """
            extern "C" __global__ void sample(cudaTextureObject_t texture, int* out) {
                out[threadIdx.x] = tex2D<float>(texture, 0.5f + 0.5f * threadIdx.x, 1.5f);
            }
            extern "C" __global__ void paint(cudaSurfaceObject_t surface) {
                surf2Dwrite(10.0f * threadIdx.x, surface, 4 * threadIdx.x, 1);
            }
            """;

    @OnEveryDevice(Backend.CUDA)
    void aTextureInterpolatesWhatASurfaceWrote(Device device) {
        try (Cu cu = new Cu(device)) {
            CUDA_ARRAY3D_DESCRIPTOR shape = CUDA_ARRAY3D_DESCRIPTOR
                    .create()
                    .Width(3)
                    .Height(2)
                    .Format(CUarray_format.CU_AD_FORMAT_FLOAT)
                    .NumChannels(1)
                    .Flags(CUDA_ARRAY3D_SURFACE_LDST);
            CUarray array = cu.own(cuArray3DCreate(shape), CU::cuArrayDestroy);
            CUDA_RESOURCE_DESC resource =
                    CUDA_RESOURCE_DESC.create().resType(CU_RESOURCE_TYPE_ARRAY).res_array_hArray(array);
            CUDA_TEXTURE_DESC sampling = CUDA_TEXTURE_DESC
                    .create()
                    .addressMode(0, CUaddress_mode.CU_TR_ADDRESS_MODE_BORDER)
                    .addressMode(1, CUaddress_mode.CU_TR_ADDRESS_MODE_CLAMP)
                    .borderColor(0, 100f)
                    .filterMode(CUfilter_mode.CU_TR_FILTER_MODE_LINEAR);
            CUsurfObject surface = cu.own(cuSurfObjectCreate(resource), CU::cuSurfObjectDestroy);
            CUtexObject texture = cu.own(cuTexObjectCreate(resource, sampling, null), CU::cuTexObjectDestroy);
            CUmodule module = cu.module(KERNELS);
            CUdeviceptr out = cu.upload(new int[7]);
            cu.launch(cuModuleGetFunction(module, "paint"), 3, surface);
            cu.launch(cuModuleGetFunction(module, "sample"), 7, texture, out);
            assertArrayEquals(new int[] {0, 5, 10, 15, 20, 60, 100}, cu.download(out, 7));
            assertEquals(
                    sampling.addressMode(1), cuTexObjectGetTextureDesc(texture).addressMode(1));
            assertEquals(array, cuTexObjectGetResourceDesc(texture).res_array_hArray());
            assertEquals(array, cuSurfObjectGetResourceDesc(surface).res_array_hArray());
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void rowsAreCopiedToAndFromEverywhere(Device device) {
        try (Cu cu = new Cu(device)) {
            CUDA_ARRAY_DESCRIPTOR shape = CUDA_ARRAY_DESCRIPTOR
                    .create()
                    .Width(4)
                    .Format(CUarray_format.CU_AD_FORMAT_SIGNED_INT32)
                    .NumChannels(1);
            CUarray first = cu.own(cuArrayCreate(shape), CU::cuArrayDestroy);
            CUarray second = cu.own(cuArrayCreate(shape), CU::cuArrayDestroy);
            assertEquals(4, cuArrayGetDescriptor(first).Width());
            cuMemcpyHtoA(first, 0, new int[] {1, 2});
            cuMemcpyDtoA(first, 8, cu.upload(3, 4), 8);
            cuMemcpyAtoA(second, 0, first, 0, 16);
            int[] row = new int[4];
            cuMemcpyAtoH(row, second, 0);
            assertArrayEquals(new int[] {1, 2, 3, 4}, row);

            HostBuffer back = cu.pinned(0, 0);
            cuMemcpyHtoAAsync(second, 4, cu.pinned(9), cu.stream);
            cuMemcpyAtoHAsync(back, second, 0, cu.stream);
            cuStreamSynchronize(cu.stream);
            CUdeviceptr linear = cu.upload(0, 0);
            cuMemcpyAtoD(linear, second, 4, 8);
            assertArrayEquals(new int[] {1, 9}, Cu.ints(back));
            assertArrayEquals(new int[] {9, 3}, cu.download(linear, 2));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void eachLevelOfAMipmapIsHalfTheLast(Device device) {
        try (Cu cu = new Cu(device)) {
            CUDA_ARRAY3D_DESCRIPTOR shape = CUDA_ARRAY3D_DESCRIPTOR
                    .create()
                    .Width(16)
                    .Height(8)
                    .Format(CUarray_format.CU_AD_FORMAT_FLOAT)
                    .NumChannels(1);
            CUmipmappedArray levels = cu.own(cuMipmappedArrayCreate(shape, 3), CU::cuMipmappedArrayDestroy);
            CUDA_ARRAY_DESCRIPTOR last = cuArrayGetDescriptor(cuMipmappedArrayGetLevel(levels, 2));
            assertEquals(List.of(4L, 2L), List.of(last.Width(), last.Height()));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aTensorMapHoldsItsAddress(Device device) {
        try (Cu cu = new Cu(device)) {
            assumeTrue(cu.architecture() >= 90, "the device has no tensor maps");
            CUdeviceptr memory = cu.upload(new int[64 * 64]);
            int type = CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_INT32;
            long[] sides = {64, 32};
            int[] box = {8, 8};
            int[] steps = {1, 1};
            CUtensorMap map = cuTensorMapEncodeTiled(type, memory, sides, new long[] {256}, box, steps, 0, 0, 0, 0);
            assertEquals(memory.address(), map.opaque(0));
            cuTensorMapReplaceAddress(map, memory.plus(256));
            assertEquals(memory.address() + 256, map.opaque(0));
            assertRefused(
                    () -> cuTensorMapEncodeTiled(type, memory, sides, new long[0], box, steps, 0, 0, 0, 0),
                    "globalStrides has 0");
        }
    }
}
