/** Julia: a node-local depot of precompiled packages, or a system image. */
package org.compilebroker.client.runtime.julia;
