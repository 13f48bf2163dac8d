package org.ferrule;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a kernel reads an image between and beyond its pixels. It is immutable, and belongs to no device.
 *
 * <p>It passes for OpenCL's {@code sampler_t}, and {@link DeviceImage#sampled} serves both back ends.
 */
public final class Sampler {
    /** What lies outside the image. */
    public enum Edge {
        /** The nearest pixel. */
        CLAMP,
        /** Zeros. */
        ZERO,
        /** The image again. It needs normalized coordinates. */
        REPEAT,
        /** The image, reflected. It needs normalized coordinates. */
        MIRROR
    }

    static final int CODES = 16;

    private final boolean linear;
    private final boolean normalized;
    private final Edge edge;

    private Sampler(boolean linear, boolean normalized, Edge edge) {
        this.linear = linear;
        this.normalized = normalized;
        this.edge = edge;
    }

    /** Returns a sampler that takes the pixel in which a point lies. Coordinates count pixels, and are clamped. */
    public static Sampler nearest() {
        return new Sampler(false, false, Edge.CLAMP);
    }

    /** Like {@link #nearest}, but it blends the pixels around a point. The image must be read as floats. */
    public static Sampler linear() {
        return new Sampler(true, false, Edge.CLAMP);
    }

    /** Returns a copy whose coordinates run from 0 to 1. */
    public Sampler normalized() {
        return new Sampler(linear, true, edge);
    }

    /** Returns a copy with another edge. */
    public Sampler withEdge(Edge edge) {
        return new Sampler(linear, normalized, Objects.requireNonNull(edge, "edge"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Sampler sampler && number() == sampler.number();
    }

    @Override
    public int hashCode() {
        return number();
    }

    @Override
    public String toString() {
        return (linear ? "Sampler.linear()" : "Sampler.nearest()")
                + (normalized ? ".normalized()" : "")
                + (edge == Edge.CLAMP ? "" : ".withEdge(" + edge + ")");
    }

    boolean isLinear() {
        return linear;
    }

    /** Returns the number by which the engine knows it, and refuses what drivers leave undefined. */
    int code() {
        if (!normalized && (edge == Edge.REPEAT || edge == Edge.MIRROR)) {
            throw new IllegalArgumentException(this + " needs coordinates from 0 to 1. Add normalized().");
        }
        return number();
    }

    @SuppressWarnings("EnumOrdinal")
    private int number() {
        return edge.ordinal() * 4 + (linear ? 2 : 0) + (normalized ? 1 : 0);
    }
}
