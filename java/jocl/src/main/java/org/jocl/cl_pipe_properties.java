package org.jocl;

/** The properties of a pipe. */
public class cl_pipe_properties extends cl_abstract_properties {
    /** Makes an empty list. */
    public cl_pipe_properties() {}

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_pipe_info((int) value);
    }

    @Override
    public String toString() {
        return "cl_pipe_properties[" + buildString() + "]";
    }
}
