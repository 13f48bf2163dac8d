package org.ferrule.faults;

import static org.ferrule.cuda.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static org.ferrule.cuda.CUpointer_attribute.CU_POINTER_ATTRIBUTE_P2P_TOKENS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The fake driver fills each attribute of a pointer with the attribute's number, so a value that spills over shows. */
@ExtendWith(Fake.class)
class PointerAttributeTest {
    @Test
    void theSixteenBytesOfP2pTokensLeaveTheirNeighboursAlone() {
        int[] attributes = {
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_P2P_TOKENS, CU_POINTER_ATTRIBUTE_MEMORY_TYPE
        };
        try (Device device = Device.bestOf(Backend.CUDA)) {
            CU.cuCtxPushCurrent(CUcontext.of(device));
            try {
                assertArrayEquals(
                        new long[] {0x02020202L, 0x0505050505050505L, 0x02020202L},
                        CU.cuPointerGetAttributes(attributes, new CUdeviceptr(256)));
            } finally {
                CU.cuCtxPopCurrent();
            }
        }
    }
}
