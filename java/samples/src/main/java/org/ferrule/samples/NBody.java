package org.ferrule.samples;

import java.util.Locale;
import java.util.Random;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float3;
import org.ferrule.Grid;
import org.ferrule.Source;

/** Bodies under each other's gravity, checked against plain Java. The kernels are in nbody.cl. */
public final class NBody {
    static final float DT = 0.001f;
    /** Added to each squared distance, so that close bodies do not fling each other away. */
    static final float SOFTENING = 0.01f;

    public record Body(Float3 position, Float3 velocity, float mass) {}

    interface Physics {
        void accelerate(Grid grid, DeviceArray<Body[]> bodies, float dt, int n);

        void move(Grid grid, DeviceArray<Body[]> bodies, float dt, int n);
    }

    private NBody() {}

    public static void main(String[] args) {
        Body[] start = cloud(1000);
        int steps = 20;
        Body[] end;
        try (Device device = Device.best()) {
            end = simulate(device, start, steps);
        }
        double difference = PlainNBody.difference(end, PlainNBody.simulate(start, steps));
        System.out.printf(Locale.ROOT, "%d bodies differ from plain Java's by at most %.6f.%n", end.length, difference);
    }

    public static Body[] simulate(Device device, Body[] start, int steps) {
        Source source = Source.resource(NBody.class, "nbody").declare(Body.class);
        Physics physics = device.compile(source.define("SOFTENING", SOFTENING)).bind(Physics.class);
        try (DeviceArray<Body[]> bodies = device.upload(start)) {
            for (int step = 0; step < steps; step++) {
                physics.accelerate(Grid.covering(start.length), bodies, DT, start.length);
                physics.move(Grid.covering(start.length), bodies, DT, start.length);
            }
            return bodies.download();
        }
    }

    /** Returns bodies at rest in a cube. */
    public static Body[] cloud(int count) {
        Random random = new Random(1);
        Body[] bodies = new Body[count];
        for (int i = 0; i < count; i++) {
            Float3 position = new Float3(random.nextFloat(), random.nextFloat(), random.nextFloat());
            bodies[i] = new Body(position, new Float3(0, 0, 0), random.nextFloat(0.01f, 0.1f));
        }
        return bodies;
    }
}
