package org.ferrule;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Names the kernel behind a method for {@link Program#bind}, where that is not the method's own name. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface KernelName {
    /** Returns one of {@link Program#kernelNames}, such as {@code sums::reduce<float>}. */
    String value();
}
