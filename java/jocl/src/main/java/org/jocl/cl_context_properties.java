package org.jocl;

/** The properties of a context. */
public class cl_context_properties extends cl_abstract_properties {
    /** Makes an empty list. */
    public cl_context_properties() {}

    /** Adds a name whose value is a platform. */
    public void addProperty(long id, cl_platform_id value) {
        addProperty(id, value.getNativePointer());
    }

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_context_properties((int) value);
    }

    @Override
    public String toString() {
        return "cl_context_properties[" + buildString() + "]";
    }
}
