/**
 * How records lie in a device's memory, and how they get there and back.
 *
 * <p>It may depend on {@code internal.host} and what is beneath that. Of the public API it knows only {@code Backend} and
 * the annotations for records.
 */
@NullMarked
package org.ferrule.internal.layout;

import org.jspecify.annotations.NullMarked;
