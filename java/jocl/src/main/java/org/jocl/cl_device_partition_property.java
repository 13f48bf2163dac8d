package org.jocl;

/** The properties of a partition of a device. */
public class cl_device_partition_property extends cl_abstract_properties {
    /** Makes an empty list. */
    public cl_device_partition_property() {}

    /** Adds a name whose value is a platform. */
    public void addProperty(long id, cl_platform_id value) {
        addProperty(id, value.getNativePointer());
    }

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_device_partition_property((int) value);
    }

    @Override
    public String toString() {
        return "cl_device_partition_property[" + buildString() + "]";
    }
}
