/**
 * Gives the C APIs the driver handles behind objects, and makes objects of handles.
 *
 * <p>It may depend on {@code org.ferrule} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.interop;

import org.jspecify.annotations.NullMarked;
