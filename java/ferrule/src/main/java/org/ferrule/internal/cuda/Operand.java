package org.ferrule.internal.cuda;

import org.ferrule.cuda.CUdeviceptr;

/** An array that a library's call takes, by the name that messages give it. */
public record Operand(String name, CUdeviceptr start, long bytes) {
    boolean overlaps(Operand other) {
        return start.address() < other.start.address() + other.bytes && other.start.address() < start.address() + bytes;
    }
}
