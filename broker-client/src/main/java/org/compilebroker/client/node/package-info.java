/** This node: the user's environment, the local root with its cache folders, and the processes that use them. */
package org.compilebroker.client.node;
