'use client';
import type { CardProps } from 'loquat/react';
import { useState } from 'react';

export function Forecast({ data }: CardProps<{ city: string; celsius: number }>) {
  const [inCelsius, setInCelsius] = useState(true);
  return (
    <button onClick={() => setInCelsius(!inCelsius)} style={{ padding: '12px 16px', border: '1px solid #d6d3d1', borderRadius: 12, background: 'none', font: 'inherit' }}>
      {data.city}: <strong>{inCelsius ? `${data.celsius} °C` : `${data.celsius * 1.8 + 32} °F`}</strong>
    </button>
  );
}
