package org.ferrule.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.ferrule.Backend;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs a test once on each device of this machine. It gets a {@code Device} of its own, which is closed after it. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@Timeout(180)
@ExtendWith(EveryDevice.class)
public @interface OnEveryDevice {
    /** The back ends that the test is about. Where no device has one, it is skipped. */
    Backend[] value() default {Backend.CUDA, Backend.OPENCL};
}
