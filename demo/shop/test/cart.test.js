import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal } from '../src/cart.js';

test('an empty cart costs nothing', () => assert.equal(subtotal([]), 0));
test('quantities multiply', () => assert.equal(subtotal([{ cents: 250, quantity: 3 }]), 750));
