package org.ferrule.parallel;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static void method as a kernel, for {@link Parallel#compile}. Each work item of a grid runs the method once, and
 * learns its place from {@link Work}.
 *
 * <pre>{@code
 * @JavaKernel
 * static void move(Body[] bodies, float dt) {
 *     int i = Work.globalId(0);
 *     if (i < bodies.length) bodies[i] = bodies[i].after(dt);
 * }
 * }</pre>
 *
 * <p>The parameters are primitives, enum constants, records and arrays. A launch passes a {@link org.ferrule.DeviceArray} for
 * each array.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface JavaKernel {}
