package org.jocl;

/** The properties of a queue. */
public class cl_queue_properties extends cl_abstract_properties {
    /** Makes an empty list. */
    public cl_queue_properties() {}

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_command_queue_info((int) value);
    }

    @Override
    public String toString() {
        return "cl_queue_properties[" + buildString() + "]";
    }
}
