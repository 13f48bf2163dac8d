package org.ferrule.dropin.jocl;

import static org.ferrule.Backend.OPENCL;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.OnEveryDevice;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.blast.CLBlast;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The real JOCLBlast, whose native code reads and writes the private fields of JOCL's classes. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64", disabledReason = "JOCLBlast has run only there")
class JoclAddOnTest {
    public static void main(String[] args) {
        try (Device device = Device.best();
                Setup cl = new Setup(device)) {
            CLBlast.setExceptionsEnabled(true);
            cl_mem x = upload(cl, 1, 2, 3);
            cl_mem y = upload(cl, 10, 20, 30);
            cl_event done = new cl_event();
            CLBlast.CLBlastSaxpy(3, 2, x, 0, 1, y, 0, 1, cl.queue, done);
            CL.clWaitForEvents(1, new cl_event[] {done});
            CL.clReleaseEvent(done);
            float[] result = new float[3];
            cl.read(y, 12, Pointer.to(result));
            System.out.println(Arrays.toString(result));
        }
    }

    @OnEveryDevice(OPENCL)
    void joclBlastComputesOnTheDropInsBuffers(Device device) throws Exception {
        assertEquals("[12.0, 24.0, 36.0]", Jvm.running(getClass()).on(device).output());
    }

    private static cl_mem upload(Setup cl, float... values) {
        return cl.own(
                CL.clCreateBuffer(cl.context, CL.CL_MEM_COPY_HOST_PTR, 4L * values.length, Pointer.to(values), null));
    }
}
