package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float3;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Work;
import org.ferrule.samples.NBody.Body;

/** The bodies of {@link NBody}, moved by Java code. One method runs on the device and on the JVM, and gives the same bits. */
public final class JavaNBody {
    private JavaNBody() {}

    public static void main(String[] args) {
        Body[] start = NBody.cloud(1000);
        try (Device device = Device.best()) {
            boolean agree = Arrays.equals(simulate(device, start, 20), simulateOnJvm(start, 20));
            System.out.println(agree ? "The device and the JVM agree." : "The device and the JVM differ.");
        }
    }

    /** The bodies stay on the device, so the steps are only enqueued, and the download waits for all of them. */
    static Body[] simulate(Device device, Body[] start, int steps) {
        Parallel gpu = Parallel.on(device);
        try (DeviceArray<Body[]> even = device.upload(start);
                DeviceArray<Body[]> odd = device.allocate(Body[].class, start.length)) {
            for (int step = 0; step < steps; step++) {
                DeviceArray<Body[]> before = step % 2 == 0 ? even : odd;
                DeviceArray<Body[]> after = step % 2 == 0 ? odd : even;
                gpu.forEach(start.length, i -> Work.elements(after)[i] = advance(i, Work.elements(before)));
            }
            return (steps % 2 == 0 ? even : odd).download();
        }
    }

    static Body[] simulateOnJvm(Body[] start, int steps) {
        Body[] bodies = start;
        for (int step = 0; step < steps; step++) {
            Body[] before = bodies;
            bodies = new Body[start.length];
            Arrays.parallelSetAll(bodies, i -> advance(i, before));
        }
        return bodies;
    }

    private static Body advance(int i, Body[] all) {
        Body own = all[i];
        Float3 pull = new Float3(0, 0, 0);
        for (Body other : all) {
            Float3 way = plus(other.position(), -1, own.position());
            float square = way.x() * way.x() + way.y() * way.y() + way.z() * way.z();
            float inverse = 1 / (float) Math.sqrt(square + NBody.SOFTENING);
            pull = plus(pull, other.mass() * inverse * inverse * inverse, way);
        }
        Float3 velocity = plus(own.velocity(), NBody.DT, pull);
        return new Body(plus(own.position(), NBody.DT, velocity), velocity, own.mass());
    }

    private static Float3 plus(Float3 a, float factor, Float3 b) {
        return new Float3(a.x() + factor * b.x(), a.y() + factor * b.y(), a.z() + factor * b.z());
    }
}
