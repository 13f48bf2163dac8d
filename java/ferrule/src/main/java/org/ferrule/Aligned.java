package org.ferrule;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** C's {@code __attribute__((aligned(n)))} on a record or a field. It lowers an alignment only with {@link Packed}. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT})
public @interface Aligned {
    /** Returns the alignment in bytes: a power of two, up to 128. */
    int value();
}
