package org.ferrule;

/** Where the data behind a kernel's parameter lies. */
public enum AddressSpace {
    /** The device's memory: an array or an image. */
    GLOBAL,
    /** Memory that a group shares: a {@link LocalMemory}. */
    LOCAL,
    /** OpenCL's constant memory, which is small and cannot be written. */
    CONSTANT,
    /** A value, of which each work item has a copy. */
    PRIVATE
}
