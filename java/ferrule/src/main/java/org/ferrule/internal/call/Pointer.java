package org.ferrule.internal.call;

import java.util.function.LongUnaryOperator;

/**
 * A struct's member that points to host memory.
 *
 * @param offset its place in the struct
 * @param kept whether a driver that works on after the call goes on using the memory
 * @param bytes gives the size that the other members ask of the memory, from the struct's address
 */
public record Pointer(String name, int offset, boolean written, boolean kept, LongUnaryOperator bytes) {}
