package org.jocl;

/** The properties of a sampler. */
public class cl_sampler_properties extends cl_abstract_properties {
    /** Makes an empty list. */
    public cl_sampler_properties() {}

    /** Adds a name whose value is a float. */
    public void addProperty(long id, float value) {
        addProperty(id, Integer.toUnsignedLong(Float.floatToRawIntBits(value)));
    }

    /** Adds a name whose value is a truth. */
    public void addProperty(long id, boolean value) {
        addProperty(id, value ? 1L : 0L);
    }

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_sampler_info((int) value);
    }

    @Override
    public String toString() {
        return "cl_sampler_properties[" + buildString() + "]";
    }
}
