package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Float3;
import org.ferrule.samples.NBody.Body;

/** The steps of {@link NBody} in plain Java, to check a device against. */
final class PlainNBody {
    private PlainNBody() {}

    static Body[] simulate(Body[] start, int steps) {
        Body[] bodies = start;
        for (int step = 0; step < steps; step++) {
            Body[] before = bodies;
            bodies = Arrays.stream(before).map(body -> advance(body, before)).toArray(Body[]::new);
        }
        return bodies;
    }

    /** Returns the greatest distance between two positions or two velocities of the same body. */
    static double difference(Body[] some, Body[] others) {
        double most = 0;
        for (int i = 0; i < some.length; i++) {
            most = Math.max(most, square(plus(some[i].position(), -1, others[i].position())));
            most = Math.max(most, square(plus(some[i].velocity(), -1, others[i].velocity())));
        }
        return Math.sqrt(most);
    }

    private static Body advance(Body body, Body[] all) {
        Float3 pull = new Float3(0, 0, 0);
        for (Body other : all) {
            Float3 way = plus(other.position(), -1, body.position());
            float inverse = (float) (1 / Math.sqrt(square(way) + NBody.SOFTENING));
            pull = plus(pull, other.mass() * inverse * inverse * inverse, way);
        }
        Float3 velocity = plus(body.velocity(), NBody.DT, pull);
        return new Body(plus(body.position(), NBody.DT, velocity), velocity, body.mass());
    }

    private static Float3 plus(Float3 a, float factor, Float3 b) {
        return new Float3(a.x() + factor * b.x(), a.y() + factor * b.y(), a.z() + factor * b.z());
    }

    private static float square(Float3 a) {
        return a.x() * a.x() + a.y() * a.y() + a.z() * a.z();
    }
}
